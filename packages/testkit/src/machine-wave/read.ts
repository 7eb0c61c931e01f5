// Reads machine code as compilers write it, with none of gpuc's own readers or tables.
import { hashText, type MachineFunction, type Operand, type Operation } from './program.js';

const NO_RESULT =
  /store|^ds_(write|add_[uf]|nop)|^exp|^s_(cmp|bitcmp|cbranch|branch|endpgm|setpc|barrier|sendmsg$|setreg|wait|nop|clause|delay|sleep|setprio|\w+_mode$)|^v_nop|_(inv|wb\w*)$/;
const TWO_RESULTS = /^v_(\w+_co_|div_scale|mad_[iu]64)/;
const NOT_CODE = /^(bundle|kill|implicit_def|dbg_\w+|cfi_\w+|sched_\w+|wave_barrier|atomic_fence)$/;

export function readMachineCode(text: string): MachineFunction[] {
  const lines = text.split('\n');
  return /^body: +\|/m.test(text) ? readMir(lines) : readAssembly(lines);
}

function readAssembly(lines: readonly string[]): MachineFunction[] {
  const functions: MachineFunction[] = [];
  lines.forEach((raw, index) => {
    const text = raw.replace(/\s*(;|\/\/).*/, '').trim();
    const label = /^([\w.$]+):$/.exec(text)?.[1];
    if (label !== undefined && !label.startsWith('.')) functions.push(emptyFunction(label));
    const func = functions.at(-1);
    if (label !== undefined) func?.labels.set(label, func.statements.length);
    if (!/^([sv]|ds|global|flat|scratch|t?buffer|image)_\w+(\s|$)|^exp /.test(text)) return;
    const target = /^s_c?branch\w* (\S+)/.exec(text)?.[1];
    const operations = text.split('::').map((half) => assemblyOperation(half.trim()));
    func?.statements.push({ line: index + 1, operations, target });
  });
  return functions.filter(({ statements }) => statements.length > 0);
}

function assemblyOperation(text: string): Operation {
  const [, opcode, rest] = /^(\w+)\s*(.*)$/.exec(text) ?? ['', '', ''];
  const name = plainName(opcode);
  const pieces = rest === '' ? [] : rest.split(/,\s+(?![^[(]*[\])])/);
  const [last = '', ...modifiers] = pieces.pop()?.split(/(?<!,)\s+/) ?? [];
  const operands = (last === '' ? pieces : [...pieces, last]).map(assemblyOperand);
  const returns = /\b(glc|sc0)\b|RETURN/.test(rest);
  const silent =
    NO_RESULT.test(name) || (name.includes('atomic') && !returns) || /\blds\b|_lds_/.test(text);
  const onlyExec = name.startsWith('v_cmpx') && operands.length === 2;
  const count = silent || onlyExec ? 0 : TWO_RESULTS.test(name) ? 2 : 1;
  const [results, inputs] = [operands.slice(0, count), operands.slice(count)];
  return { name, results, inputs, modifiers: modifiers.join(' ') };
}

function assemblyOperand(text: string): Operand {
  if (/^-?(0x[\da-f]+|\d+)$/i.test(text))
    return Number(text.replace('-', '')) * (text[0] === '-' ? -1 : 1);
  const registers = [...text.matchAll(/\b([vsa])(?:(\d+)\b|\[(\d+):(\d+)\])/g)].flatMap((match) => {
    const first = Number(match[2] ?? match[3]);
    return Array.from(
      { length: Number(match[4] ?? first) - first + 1 },
      (_, i) => match[1] + (first + i),
    );
  });
  return registers.length > 0 ? registers : namedOperand(text);
}

function namedOperand(name: string): Operand {
  if (name === 'vcc' || name === 'exec') return [`${name}_lo`, `${name}_hi`];
  if (/^((vcc|exec)_(lo|hi)|m0|scc)$/.test(name)) return [name];
  return name.includes('null') ? 0 : hashText(name);
}

function readMir(lines: readonly string[]): MachineFunction[] {
  const functions: MachineFunction[] = [];
  let inBody = false;
  lines.forEach((raw, index) => {
    if (/^\S/.test(raw)) inBody = raw.startsWith('body:');
    if (raw.startsWith('name:')) functions.push(emptyFunction(raw.slice(5).trim()));
    const func = functions.at(-1);
    if (!inBody || func === undefined) return;
    const text = raw.replace(/ ::.*|\s*;.*/, '').trim();
    const label = /^bb\.\d+/.exec(text)?.[0];
    if (label !== undefined) func.labels.set(label, func.statements.length);
    const match = /^(?:(.*?) = )?(?:[a-z-]+ )*([A-Z]\w+) ?(.*)$/.exec(text);
    if (match === null || NOT_CODE.test(match[2].toLowerCase())) return;
    const [results, inputs] = [match[1] ?? '', match[3]].map(mirOperands);
    const operations = [{ name: plainName(match[2]), results, inputs, modifiers: '' }];
    func.statements.push({ line: index + 1, operations, target: /%(bb\.\d+)/.exec(text)?.[1] });
  });
  return functions;
}

/** Implicit operands are left out; the interpreter knows them from the opcode. */
function mirOperands(text: string): Operand[] {
  const written = text.split(', ').filter((piece) => piece !== '' && !piece.startsWith('implicit'));
  return written.map((piece) => {
    const word = piece.slice(piece.lastIndexOf(' ') + 1).replace(/^\$|\(tied.*/g, '');
    if (/^-?\d+$/.test(word)) return Number(word);
    const registers = [...word.matchAll(/([vsa])gpr(\d+)/g)].map((match) => match[1] + match[2]);
    return registers.length > 0 ? registers : namedOperand(word);
  });
}

function plainName(opcode: string): string {
  return opcode.toLowerCase().replace(/(_(e32|e64|t16|fake16|nosdst|term|soft|gfx\d+))+$/, '');
}

function emptyFunction(name: string): MachineFunction {
  return { name, statements: [], labels: new Map() };
}
