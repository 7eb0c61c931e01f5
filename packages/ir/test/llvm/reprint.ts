// Writes instructions from their decoded fields, to show that decoding loses nothing.
import { instructionsOf } from './support.js';

const ORDERING = /^(syncscope.*|unordered|monotonic|acquire|release|acq_rel|seq_cst)$/;
const CAST = /^(trunc|[zs]ext|fp(trunc|ext|to[su]i)|[su]itofp|ptrto\w+|inttoptr|\w+cast)$/;
const BINARY = /^(f?(add|sub|mul)|[usf](div|rem)|shl|[la]shr|and|x?or|[if]cmp)$/;

/** The instructions that have parts which the model leaves as text, such as a pad's clause kinds. */
const KEPT_AS_TEXT = /^(landingpad|catch\w+|cleanup\w+)$/;

function value(operand) {
  if (operand.kind !== 'constant') return operand.ref;
  const { form, type, operands } = operand;
  if (form === 'integer') return String(operand.integer);
  if (form === 'splat') return `splat (${typed(operands[0])})`;
  if (form === 'float' && operand.float !== undefined && Number.isFinite(operand.float)) {
    const view = new DataView(new ArrayBuffer(8));
    view.setFloat64(0, operand.float);
    return `0x${view.getBigUint64(0).toString(16).padStart(16, '0')}`;
  }
  if (form !== 'aggregate') return operand.ref;
  const list = operands.map(typed).join(', ');
  if (type.kind === 'struct') return type.isPacked ? `<{ ${list} }>` : `{ ${list} }`;
  return type.kind === 'vector' ? `<${list}>` : `[${list}]`;
}

const typed = (operand) => `${operand.type.text} ${value(operand)}`;
const label = (block) => `label ${block.ref}`;

function operandsOf(instruction) {
  const { opcode, operands, labels, type, elementType, indices } = instruction;
  const all = operands.map(typed);
  if (CAST.test(opcode)) return `${all[0]} to ${type.text}`;
  if (BINARY.test(opcode)) return `${all[0]}, ${value(operands[1])}`;
  switch (opcode) {
    case 'phi':
      return `${type.text} ${operands.map((it, at) => `[${value(it)}, ${labels[at].ref}]`).join()}`;
    case 'switch': {
      const cases = all.map((it, at) => `${it}, ${label(labels[at])}`);
      return `${cases[0]} [${cases.slice(1).join(' ')}]`;
    }
    case 'indirectbr':
      return `${all[0]}, [${labels.map(label).join()}]`;
    case 'ret':
      return all[0] ?? 'void';
    case 'load':
      return `${type.text}, ${all[0]}`;
    case 'va_arg':
      return `${all[0]}, ${type.text}`;
    default:
      return [elementType?.text ?? [], all, labels.map(label), indices].flat().join(', ');
  }
}

function reprint(instruction) {
  const { opcode, flags, predicate, alignment, type } = instruction;
  const attachments = [...instruction.text.matchAll(/, !([a-z][\w.]*) !/g)]
    .map(([, kind]) => `, !${kind} ${instruction.metadata(kind).ref}`)
    .join('');
  const parts = [
    opcode,
    ...flags.filter((flag) => !ORDERING.test(flag)),
    predicate ?? '',
    operandsOf(instruction),
    ...flags.filter((flag) => ORDERING.test(flag)),
    alignment === undefined ? '' : `, align ${alignment}`,
    opcode === 'alloca' && type.addressSpace !== 0 ? `, addrspace(${type.addressSpace})` : '',
  ];
  return parts.join(' ') + attachments;
}

/** A call keeps its attributes as written, and has each operand put in afresh. */
function respell(instruction) {
  return instruction.textWith(new Map(instruction.operands.map((it, at) => [at, value(it)])));
}

export function reprintModule(module) {
  for (const func of module.functions) {
    for (const instruction of instructionsOf(func)) {
      const isKept = instruction.callee !== undefined || KEPT_AS_TEXT.test(instruction.opcode);
      func.replace(instruction, isKept ? respell(instruction) : reprint(instruction));
    }
  }
  return module.print();
}
