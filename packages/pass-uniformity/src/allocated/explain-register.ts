import {
  execEffectsCapability,
  firstRegister,
  instructionsCapability,
  rangesOverlap,
  registerCount,
  registerRange,
  type AnalysisContext,
  type Explanation,
  type Func,
  type RegisterRange,
} from '@gpuc/ir';
import type { MachineFacts } from '@gpuc/ir/machine';
import { chainTo, explainVerdict } from '../explain.js';
import type { Verdict } from '../verdict.js';
import type { AllocatedUniformity } from './index.js';

/**
 * A register is written many times, alone or as part of a wider one, and uniform writes may mix. So it
 * is called uniform only if every write and every read is. Undefined if the function has no such register.
 */
export function explainRegister(
  func: Func,
  name: string,
  findings: AllocatedUniformity,
  context: AnalysisContext,
): Explanation | undefined {
  const instructions = context.capability(instructionsCapability);
  const effects = context.capability(execEffectsCapability);
  const range = rangeNamed(func, name, { instructions, effects });
  if (range === undefined) return undefined;
  const overlaps = (other: RegisterRange): boolean => rangesOverlap(range, other);
  const defines = ({ name: written, instruction }: Verdict): boolean =>
    written === name ||
    (instruction !== undefined &&
      effects
        .registers(instruction)
        .writes.some((it) => overlaps(it) && instructions.registerName(it) === written));

  const divergent = findings.verdicts().filter(({ cause }) => cause !== undefined);
  const definition = divergent.find(defines);
  if (definition !== undefined) return explainVerdict(func, definition);
  const reader = func.blocks
    .flatMap((block) => block.instructions)
    .find((at) => findings.followsUse(at, range) && findings.isDivergentUse(at, range));
  if (reader === undefined) return { heading: `${name} is uniform`, steps: [] };
  const result = divergent.find(({ instruction }) => instruction === reader);
  const heading = `${name} is divergent at its use on line ${reader.location.line}`;
  return { heading, steps: result === undefined ? [] : chainTo(func, result) };
}

/** Looks among the registers that the function uses, and their single parts. */
function rangeNamed(
  func: Func,
  name: string,
  { instructions, effects }: MachineFacts,
): RegisterRange | undefined {
  const used = new Set<RegisterRange>();
  for (const instruction of func.blocks.flatMap((block) => block.instructions)) {
    const { reads, writes } = effects.registers(instruction);
    for (const range of [...reads, ...writes]) used.add(range);
  }
  const parts = (range: RegisterRange): RegisterRange[] =>
    Array.from({ length: registerCount(range) }, (_, at) =>
      registerRange(firstRegister(range) + at, 1),
    );
  return [...used, ...[...used].flatMap(parts)].find(
    (range) =>
      !rangesOverlap(range, instructions.exec) && instructions.registerName(range) === name,
  );
}
