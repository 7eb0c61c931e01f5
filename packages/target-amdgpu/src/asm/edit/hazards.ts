import type { Chip } from '../../isa/chips.js';
import type { CodeInstruction } from '../code/instruction.js';
import type { CodeBlock } from '../function.js';
import type { AsmOperand, AsmRegister } from '../types.js';

/** An instruction, with the wait states between it and the place in question. */
type Neighbour = readonly [CodeInstruction, number];

const MATRIX_DISTANCE = 20;
const MAX_VISITS = 400;
const MATRIX = /^v_(?:s?mfmac?|s?wmmac?)_/;
const VECTOR_MEMORY = /^(?:t?buffer|flat|global|scratch|image)_/;
const SCALAR_MEMORY = /^s_(?:load|store|buffer|scratch|atomic)_/;
const WRITES_MASK = /^v_cmp|_co_|^v_(?:addc|subb|div_scale)|^v_(?:add|sub|subrev)_[iu]32|^v_read/;
const USES_LANES = /^v_(?:div_fmas|permlane|(?:read|write)\w*lane|cndmask|addc|subb)|_co_ci|_dpp/;

/**
 * Whether the hardware may need the wait state that this instruction gives: some pairs of
 * instructions must be a number of slots apart, and nothing interlocks. It errs towards yes.
 */
export function keepsDistance(instruction: CodeInstruction, chip: Chip | undefined): boolean {
  const earlier = neighbours(instruction, 'previous');
  const later = neighbours(instruction, 'next');
  if (earlier === undefined || later === undefined) return true;
  return earlier.some(([first, a]) =>
    later.some(
      ([second, b]) => a + b < MATRIX_DISTANCE && a + b < distanceNeeded(first, second, chip),
    ),
  );
}

/** On every path; undefined if there are too many. */
function neighbours(from: CodeInstruction, way: 'previous' | 'next'): Neighbour[] | undefined {
  const found: Neighbour[] = [];
  const nearest = new Map<CodeBlock, number>();
  const pending: [CodeBlock, CodeInstruction | undefined, number][] = [[from.block, from[way], 0]];
  for (let step = pending.pop(); step !== undefined; step = pending.pop()) {
    const [block] = step;
    let [, at, distance] = step;
    for (; at !== undefined && distance < MATRIX_DISTANCE; at = at[way]) {
      if (at === from) continue;
      found.push([at, distance]);
      distance += waitStates(at);
    }
    if (found.length + pending.length > MAX_VISITS) return undefined;
    if (distance >= MATRIX_DISTANCE) continue;
    for (const other of block.function.neighboursOf(block, way)) {
      if ((nearest.get(other) ?? Infinity) <= distance) continue;
      nearest.set(other, distance);
      pending.push([other, way === 'next' ? other.first : other.last, distance]);
    }
  }
  return found;
}

function waitStates({ opcode, operands }: CodeInstruction): number {
  const count = opcode === 's_nop' ? operands.at(0) : undefined;
  return count?.kind === 'immediate' ? (count.value & 7) + 1 : 1;
}

function distanceNeeded(first: CodeInstruction, second: CodeInstruction, chip?: Chip): number {
  const [a, b] = [first.opcode, second.opcode];
  if (first.problem !== undefined || second.problem !== undefined) return MATRIX_DISTANCE;
  if (MATRIX.test(a)) {
    if (shares(first.operands, second, false)) return MATRIX_DISTANCE;
    return MATRIX.test(b) ? 4 : 0;
  }
  if (b === 's_denorm_mode' || /^s_set(?:reg|vskip|_gpr_idx)/.test(a)) return 3;
  if (a.startsWith('v_')) return afterVectorAlu(first, second);
  if (VECTOR_MEMORY.test(a)) {
    // Two accesses side by side would join one clause, which a replay runs again from its start.
    if (VECTOR_MEMORY.test(b)) return 1;
    return /store|atomic/.test(a) && b.startsWith('v_') && shares(first.operands, second, false)
      ? 2
      : 0;
  }
  if (SCALAR_MEMORY.test(a)) return SCALAR_MEMORY.test(b) ? 1 : 0;
  const result = first.operands.at(0);
  if (result?.kind === 'special' && result.name === 'm0') return 1;
  const early = (chip?.generation ?? 6) === 6 && SCALAR_MEMORY.test(b);
  return early && result !== undefined && shares([result], second, true) ? 4 : 0;
}

function afterVectorAlu(first: CodeInstruction, second: CodeInstruction): number {
  const [a, b] = [first.opcode, second.opcode];
  if (b.startsWith('s_') && !SCALAR_MEMORY.test(b)) {
    return second.operands.some((o) => o.kind === 'special' && o.name.endsWith('z')) ? 5 : 0;
  }
  const results = first.operands.slice(0, WRITES_MASK.test(a) ? 2 : 1);
  const isDpp = second.modifiers.some(({ name }) => /^(?:row_|quad_|wave_|dpp)/.test(name));
  if (a.startsWith('v_cmpx') || shares(results, second, true)) return 5;
  if (WRITES_MASK.test(a) && (isDpp || USES_LANES.test(b))) return 5;
  return shares(results, second, false) ? 4 : 0;
}

/** Whether the second instruction names any of these scalar, or else vector, registers. */
function shares(
  operands: readonly AsmOperand[],
  second: CodeInstruction,
  scalar: boolean,
): boolean {
  const others = [...second.operands, ...(second.dual?.operands ?? [])];
  if (scalar) {
    const named = (o: AsmOperand): string => (o.kind === 'special' ? o.name.slice(0, 3) : '');
    if (operands.some((o) => named(o) !== '' && others.some((p) => named(p) === named(o))))
      return true;
  }
  const theirs = others.flatMap(registersIn);
  return operands
    .flatMap(registersIn)
    .filter(({ file }) => scalar === (file === 's' || file === 'ttmp'))
    .some((r) =>
      theirs.some(
        (s) => s.file === r.file && s.first < r.first + r.count && r.first < s.first + s.count,
      ),
    );
}

function registersIn(operand: AsmOperand): readonly AsmRegister[] {
  if (operand.kind === 'list') return operand.registers;
  return operand.kind === 'register' ? [operand] : [];
}
