// What the assembler would refuse is never clean: its effects on registers are anyone's guess.
import type { Diagnostic, Location } from '@gpuc/ir';
import { instructionTable, type Encoding } from '../../isa/table/index.js';
import type { CodeInstruction } from '../code/instruction.js';
import type { Item, Program } from '../code/program.js';
import { ShapeSet } from './shapes.js';
import { Validator } from './validator.js';

const MOST_VALIDATED_WHOLE = 2000;
/** Where an operand of the wrong width would hide a missing wait. */
const ALWAYS_VALIDATED = new Set<Encoding>(['smem', 'flat', 'ds', 'mubuf', 'mtbuf']);

interface Fault {
  readonly rule: 'unknown-mnemonic' | 'invalid-operand';
  readonly message: string;
}

/** The faults of the source as it was read. Equal ones are one diagnostic. */
export function invalidInstructions(program: Program, isThorough: boolean): Diagnostic[] {
  const faultOf = faultFinder(program);
  if (faultOf === undefined) return [];
  const trusted = isThorough ? [] : trustedOpcodes(program);
  const valid = new ShapeSet(program);
  const found = new Map<string, Diagnostic & { repeats: Location[] }>();
  for (const item of untrusted(program.items, trusted)) {
    if (valid.has(item)) continue;
    // Words that were spelled as data never meet the assembler's rules.
    if (item.encoded !== undefined || item.opcode.startsWith('.')) continue;
    const fault = faultOf(item);
    if (fault === undefined) {
      valid.addLast(item);
      continue;
    }
    const { location } = item;
    // A comment silences a diagnostic by its first place, so a line that has one stands alone.
    const key = fault.message + (hasComment(location) ? item.index : '');
    if (found.get(key)?.repeats.push(location) !== undefined) continue;
    found.set(key, { ...fault, severity: 'error', incomplete: true, location, repeats: [] });
  }
  return [...found.values()].map(({ repeats, ...rest }) =>
    repeats.length > 0 ? { ...rest, repeats } : rest,
  );
}

/** The faults that edits have brought in, of those instructions. */
export function invalidEdits(program: Program, edited: readonly CodeInstruction[]): Diagnostic[] {
  const faultOf = edited.length > 0 ? faultFinder(program) : undefined;
  return edited.flatMap((instruction) => {
    const fault = faultOf?.(instruction);
    const { asRead, location } = instruction;
    if (fault === undefined || (asRead !== undefined && faultOf?.(asRead))) return [];
    return { ...fault, severity: 'error', location };
  });
}

/**
 * By opcode id, whether operands go unvalidated. In a compiler's long output, validating them
 * all would take about as long as the check itself. A mnemonic in another spelling than the
 * compiler's was written by hand.
 */
function trustedOpcodes({ chip, items, isCompiled, opcodes }: Program): boolean[] {
  const table = chip && instructionTable(chip);
  if (table === undefined || items.length <= MOST_VALIDATED_WHOLE || !isCompiled) return [];
  return opcodes.map((opcode) => {
    const encoding = table.encodingOfPrinted(opcode);
    return encoding !== undefined && !ALWAYS_VALIDATED.has(encoding) && opcode !== 's_waitcnt';
  });
}

/** A loop of its own, so that the JIT compiler has little to do for the one that is hot. */
function untrusted(items: readonly Item[], trusted: readonly boolean[]): CodeInstruction[] {
  const found: CodeInstruction[] = [];
  for (let at = 0; at < items.length; at++) {
    const item = items[at];
    if (item.kind !== 'instruction') continue;
    if (!trusted[item.opcodeId] || !item.isLaidOutAsCompiled) found.push(item);
  }
  return found;
}

function hasComment(location: Location): boolean {
  const positions = [location, ...(location.macroStack ?? []).map((frame) => frame.position)];
  return positions.some(({ sourceLine }) => sourceLine?.includes('gpuc-ignore'));
}

function faultFinder(program: Program): ((one: CodeInstruction) => Fault | undefined) | undefined {
  const { chip, readOnly } = program;
  if (chip === undefined || readOnly !== undefined) return undefined;
  const validator = new Validator(chip, statedWaveSize(program), allowsHalves(program));
  const mnemonics = new Map<string, string | undefined>();
  return (instruction) => {
    const { opcode } = instruction;
    if (!mnemonics.has(opcode)) mnemonics.set(opcode, validator.mnemonicFault(opcode));
    const unknown = mnemonics.get(opcode);
    if (unknown !== undefined) return { rule: 'unknown-mnemonic', message: unknown };
    const message = validator.operandFault(instruction.decoded);
    return message === undefined ? undefined : { rule: 'invalid-operand', message };
  };
}

/** Whether `v0.l` may be written: unless the features rule it out. */
function allowsHalves({ features }: Program): boolean {
  const sign = [...features.matchAll(/(?:^|,)\s*([+-]?)real-true16/g)].at(-1)?.[1];
  return sign !== '-';
}

/** From the features, else from the kernels' descriptors if they agree. */
function statedWaveSize({ chip, features, declarations }: Program): number | undefined {
  if (chip?.waveSizes.length === 1) return chip.waveSizes[0];
  const feature = [...features.matchAll(/(?<![-\w])wavefrontsize(32|64)/g)].at(-1);
  if (feature !== undefined) return Number(feature[1]);
  const flags = [...declarations.values()].flatMap(({ descriptor }) =>
    descriptor === undefined ? [] : [descriptor.get('wavefront_size32')],
  );
  if (flags[0] === undefined || flags.some((flag) => flag !== flags[0])) return undefined;
  return flags[0] === 0 ? 64 : 32;
}
