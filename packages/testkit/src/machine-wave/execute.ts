// Moves, selects, lane accesses and all arithmetic on masks are exact. Every other result is a hash
// of the operation and its inputs, so equal inputs give equal results and others almost never do.
import { hashText, isVector, mix, type Operand, type Operation } from './program.js';
import type { Wave } from './wave.js';

const LOGIC: Readonly<Record<string, (a: number, b: number) => number>> = {
  mov: (a) => a,
  not: (a) => ~a,
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  nand: (a, b) => ~(a & b),
  nor: (a, b) => ~(a | b),
  xnor: (a, b) => ~(a ^ b),
  andn2: (a, b) => a & ~b,
  and_not1: (a, b) => a & ~b,
  orn2: (a, b) => a | ~b,
  or_not1: (a, b) => a | ~b,
};
const LEAVES_SCC =
  /^s_(mov|mul|brev|bfm|sext|ff|flbit|clz|ctz|cls|bitset|pack|get|load|buffer|\w+_nc_)|^s_(?!cmp).*_f(16|32)|^si_/;
/** MIR spells both halves of a dual instruction as one, and lists what they accumulate as inputs. */
const USES_OLD_RESULT = /^s_(addk|mulk|bitset|fmac)|^v_(dual_)?f?mac_(?!.*_x_)/;

/** What an operation shows of itself. */
export interface Outcome {
  /** A number for each thing that it did outside the wave, such as one lane's store. */
  readonly effects: number[];
  /** Whether the running lanes got different values in a vector register or a lane mask. */
  differs: boolean;
}

/** Reads the inputs at once, and writes the results when the returned function is called. */
export function prepare(operation: Operation, wave: Wave, outcome: Outcome): () => void {
  const { name } = operation;
  if (/^v_(read|readfirst|write)lane|^si_(spill|restore)_s32/.test(name)) {
    return () => accessLane(operation, wave);
  }
  if (/^si?_/.test(name)) return () => runScalar(operation, wave, outcome);
  const lanes = wave.activeLanes();
  const values = laneValues(operation, wave, lanes);
  return () => writeLanes(operation, wave, lanes, values, outcome);
}

function runScalar(operation: Operation, wave: Wave, outcome: Outcome): void {
  const { name, results, inputs } = operation;
  const [, verb = '', saves] = /^s_(\w+?)(_saveexec)?_b(?:32|64)$/.exec(name) ?? [];
  const result = typeof results[0] === 'object' ? results[0] : [];
  const write = (names: readonly string[], words: readonly number[]): void =>
    names.forEach((register, at) => wave.setScalar(register, words[at]));
  if (verb === 'cselect') {
    write(
      result,
      result.map((_, at) => wave.word(inputs[wave.scalar('scc') & 1 ? 0 : 1], at)),
    );
  } else if (Object.hasOwn(LOGIC, verb)) {
    const right = saves ? wave.exec : (inputs[1] ?? 0);
    const halves = name.endsWith('64') ? [0, 1] : [0];
    const words = halves.map((at) => LOGIC[verb](wave.word(inputs[0], at), wave.word(right, at)));
    if (saves)
      write(
        result,
        halves.map((at) => wave.word(wave.exec, at)),
      );
    write(saves ? wave.exec : result, words);
    if (verb !== 'mov') wave.setScalar('scc', Number(words.some((word) => word !== 0)));
  } else {
    const carry = /^s_(addc|subb|\w+_co_ci)/.test(name) ? [['scc']] : [];
    const [hash] = hashInputs(operation, carry, wave, [0]);
    const compares = /^s_(bit)?cmp/.test(name);
    write(
      result,
      result.map((_, at) => mix(hash, at)),
    );
    if (compares || (result.length > 0 && !LEAVES_SCC.test(name)))
      wave.setScalar('scc', (hash >>> 9) & 1);
    if (/^s_(barrier|sendmsg|setreg|.*store|.*atomic)/.test(name)) outcome.effects.push(hash);
  }
}

function accessLane({ name, results, inputs }: Operation, wave: Wave): void {
  const [result, source] = [results[0], inputs[0]];
  if (typeof result === 'number') return;
  const first = wave.activeLanes()[0] ?? 0;
  const lane = name.includes('first') ? first : wave.word(inputs[1], 0) & (wave.size - 1);
  if (isVector(result)) wave.vector(result[0])[lane] = wave.word(source, 0);
  else wave.setScalar(result[0], wave.read(source, [lane])[0]);
}

function hashInputs(
  { name, modifiers, inputs, results }: Operation,
  extra: readonly Operand[],
  wave: Wave,
  lanes: readonly number[],
): number[] {
  const operands = [...inputs, ...extra, ...(USES_OLD_RESULT.test(name) ? results : [])];
  const start = mix(wave.seed, hashText(name + modifiers));
  const columns = operands.map((operand) => wave.read(operand, lanes));
  return lanes.map((_, at) => columns.reduce((hash, column) => mix(hash, column[at]), start));
}

function laneValues(operation: Operation, wave: Wave, lanes: readonly number[]): number[] {
  const { name, inputs, modifiers } = operation;
  if (/_dpp|^ds_(swizzle|b?permute)|^v_permlane/.test(name) || /row_|quad_perm/.test(modifiers)) {
    return hashInputs(
      operation,
      [],
      wave,
      lanes.map((lane) => lane ^ 1),
    );
  }
  if (/^v_(dual_)?mov_b32$/.test(name)) return wave.read(inputs[0], lanes);
  if (/cndmask|^v_(addc|subb|\w+_co_ci|div_fmas)/.test(name))
    return maskedValues(operation, wave, lanes);
  const values = hashInputs(operation, [], wave, lanes);
  const perLane = /mbcnt|atomic|_rtn|^scratch_load/.test(name);
  return perLane ? values.map((value, at) => mix(value, lanes[at])) : values;
}

/** The mask is the last scalar register after two other inputs; without one it is vcc. */
function maskedValues(operation: Operation, wave: Wave, lanes: readonly number[]): number[] {
  const { name, inputs } = operation;
  const last = inputs.findLastIndex((input) => typeof input !== 'number' && !isVector(input));
  const written = last >= 2 && !name.includes('div_fmas');
  const mask = written ? inputs[last] : wave.vcc;
  const data = written ? inputs.toSpliced(last, 1) : inputs;
  if (name.includes('cndmask') && data.length === 2) {
    const sides = data.map((input) => wave.read(input, lanes));
    return lanes.map((lane, at) => sides[wave.bit(mask, lane)][at]);
  }
  const values = hashInputs({ ...operation, inputs: data }, [], wave, lanes);
  return values.map((value, at) => mix(value, wave.bit(mask, lanes[at])));
}

function writeLanes(
  { name, results }: Operation,
  wave: Wave,
  lanes: readonly number[],
  values: readonly number[],
  outcome: Outcome,
): void {
  const compares = name.startsWith('v_cmp');
  const impliesVcc =
    results.length === (compares ? 0 : 1) && /^v_(cmp_|addc|subb|\w+_co_)/.test(name);
  const all = [
    ...results,
    ...(impliesVcc ? [wave.vcc] : []),
    ...(name.startsWith('v_cmpx') ? [wave.exec] : []),
  ];
  if (/store|write|atomic|^ds_add|^exp/.test(name) && !name.startsWith('v_')) {
    outcome.effects.push(...values.map((value, at) => mix(value, lanes[at])));
  }
  for (const result of all) {
    if (typeof result === 'number') continue;
    const written = isVector(result) ? values : values.map((value) => (value >>> 9) & 1);
    outcome.differs ||= written.some((value) => value !== written[0]);
    if (!isVector(result)) wave.writeMask(result, lanes, written);
    else
      result.forEach((register, part) => {
        const target = wave.vector(register);
        lanes.forEach(
          (lane, at) => (target[lane] = part === 0 ? values[at] : mix(values[at], part)),
        );
      });
  }
}
