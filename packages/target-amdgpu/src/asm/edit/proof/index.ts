/**
 * Reads edited text afresh and compares it with what the passes made of the model. Addresses come
 * from the two readings alone, never from the editor's own arithmetic, so its mistakes show here.
 */
import { GpucError, isGpucError, wholeFile, type Func, type Instruction } from '@gpuc/ir';
import type { Location, Rereading } from '@gpuc/ir';
import type { CodeInstruction } from '../../code/instruction.js';
import type { CodeModule } from '../../module.js';
import { PairedStreams, type DistanceOperands, type Requests } from './stream.js';
import { Reach, TargetComparison } from './targets.js';

export { Reach };

/** Throws a `GpucError` unless the text is the edited program, with every target as it was. */
export function proveEdits(
  before: Reach,
  requests: Requests,
  text: string,
  read: (text: string) => CodeModule,
): Rereading {
  const model = before.module;
  const output = unlessUnreadable(model, () => read(text));
  const streams = unlessUnreadable(
    model,
    () => new PairedStreams(model, output, requests, distanceOperands(before)),
  );
  new TargetComparison(before, new Reach(output), streams).run();

  const inModel = ({ index }: CodeInstruction): CodeInstruction | undefined =>
    streams.wanted[streams.positionOfOutput[index]] as CodeInstruction | undefined;
  let input: CodeModule | undefined;
  return {
    output,
    changed: changedFunctions(model, streams),
    locationOf: (at: Instruction): Location =>
      inModel(at as CodeInstruction)?.location ?? wholeFile(model.source.name),
    originalOf(instruction: Instruction): Instruction | undefined {
      const at = instruction as CodeInstruction;
      const edited = inModel(at);
      if (edited === undefined || streams.isInserted(edited)) return undefined;
      input ??= read(model.source.text);
      const original = input.program.items[edited.index] as CodeInstruction;
      const call = output.twins.get(output.program.items[at.index] as CodeInstruction)?.indexOf(at);
      const same = input.twins.get(original)?.[call ?? -1] ?? original;
      return same.block === undefined ? undefined : same;
    },
  };
}

function distanceOperands({ module, pc }: Reach): DistanceOperands {
  const operands = new Map<CodeInstruction, Set<number>>();
  for (const { instruction, operand } of [...module.walk.tracker.spans, ...pc.spans]) {
    const original = module.program.items[instruction.index] as CodeInstruction;
    operands.set(original, (operands.get(original) ?? new Set<number>()).add(operand));
  }
  return operands;
}

function changedFunctions(model: CodeModule, { wanted, found }: PairedStreams): Func[] {
  const edited = new Set(model.functions.filter(({ revision }) => revision > 0));
  const changed = new Set<Func>();
  wanted.forEach((item, position) => {
    if (item.kind !== 'instruction') return;
    const { block } = found[position] as CodeInstruction;
    // A line in a macro can put code where the model has no block.
    if (block !== undefined && (item.block === undefined || edited.has(item.block.function))) {
      changed.add(block.function);
    }
  });
  return [...changed];
}

/** The place of such an error is in a text that the user never sees, so its line is quoted. */
function unlessUnreadable<Result>(model: CodeModule, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    if (!isGpucError(error) || error.diagnostic.rule === 'unsafe-edit') throw error;
    const line = error.diagnostic.location?.sourceLine?.trim();
    const message = `the edited text can't be read again: ${error.message}`;
    const notes = line ? [{ message: `that is about '${line}'` }] : [];
    throw new GpucError('unsafe-edit', message, wholeFile(model.source.name), notes);
  }
}
