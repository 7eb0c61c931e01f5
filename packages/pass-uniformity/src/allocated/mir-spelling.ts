import {
  firstRegister,
  isMirFunction,
  registerCount,
  registerRange,
  type Func,
  type Instructions,
  type MirOperand,
  type RegisterRange,
} from '@gpuc/ir';

/** The name that verdicts use for a register that the function's MIR spells `$name`. */
export function nameOfMirRegister(
  func: Func,
  spelling: string,
  instructions: Instructions,
): string | undefined {
  if (!isMirFunction(func)) return undefined;
  const wanted = spelling.replace(/^\$/, '');
  for (const instruction of func.blocks.flatMap((block) => block.instructions)) {
    const registers = instruction.operands.filter(
      ({ kind, name }) => kind === 'physical' && name !== 'noreg',
    );
    if (!registers.some(({ name }) => name.includes(wanted))) continue;
    const { reads, writes } = instructions.describe(instruction);
    const [defs, uses] = [true, false].map((side) => registers.filter((it) => it.isDef === side));
    const range = rangeAmong(defs, writes, wanted) ?? rangeAmong(uses, reads, wanted);
    if (range !== undefined) return instructions.registerName(range);
  }
  return undefined;
}

/** A description lists registers in the operands' order, so the two pair up unless one is left out. */
function rangeAmong(
  operands: readonly MirOperand[],
  ranges: readonly RegisterRange[],
  wanted: string,
): RegisterRange | undefined {
  if (operands.length !== ranges.length) return undefined;
  for (const [at, { name }] of operands.entries()) {
    if (name === wanted) return ranges[at];
    // A tuple joins the names of its numbered parts.
    const parts = name.split(/(?<=\d)_/);
    if (parts.length === registerCount(ranges[at]) && parts.includes(wanted)) {
      return registerRange(firstRegister(ranges[at]) + parts.indexOf(wanted), 1);
    }
  }
  return undefined;
}
