// A pass may edit MIR freely while the waits are yet to be placed. Once they are, llc takes the code
// as it comes, so the edits must prove themselves as those to assembly do.
import { GpucError, isGpucError, type Diagnostic } from '../diagnostic.js';
import { mirFormat } from '../mir/index.js';
import type { Func, Instruction, Rereading } from '../model/model.js';
import type { Registry } from '../plugin/registry.js';
import { createSourceFile } from '../source/source-file.js';
import type { ModuleFacts } from './analyses.js';
import { replacedBy } from './narrowing.js';
import type { PipelineStep } from './plan.js';
import { guardsOf, judgeEdits } from './prove-edits.js';
import { describeStep } from './run-pass.js';

export interface LateEdits {
  /** Throws a `GpucError` if the step has made a hazard. */
  prove(registry: Registry, report: (diagnostic: Diagnostic) => void): Promise<void>;
}

/** Call it just before the step runs. Undefined if whatever the step does will still be mended. */
export function watchLateEdits(
  steps: readonly PipelineStep[],
  index: number,
  facts: ModuleFacts,
  isLowering: boolean,
): LateEdits | undefined {
  const step = steps[index];
  // A stand-in for one of LLVM's passes is trusted as that pass is.
  const isExempt = step.print || step.pass.check === true || replacedBy(step) !== undefined;
  if (isExempt || facts.module.format !== 'mir' || facts.module.level !== 'machine') return;
  const behind = passesBehind(steps, index, facts, isLowering);
  if (behind.length === 0) return;
  const compare = snapshotOf(facts);
  return {
    async prove(registry, report): Promise<void> {
      for (const guard of await guardsOf(registry)) {
        const { placement } = guard.pass;
        if (!placement || !('follows' in placement) || !behind.includes(placement.follows))
          continue;
        try {
          judgeEdits([guard], facts, compare(), report);
        } catch (error) {
          throw withAdvice(error, step, placement.follows);
        }
      }
    },
  };
}

/** The passes of LLVM's that correct code needs, that have had their turn, and for which no later step stands in. */
function passesBehind(
  steps: readonly PipelineStep[],
  index: number,
  { module, target }: ModuleFacts,
  isLowering: boolean,
): string[] {
  const replacedIn = (some: readonly PipelineStep[]): string[] =>
    some.flatMap((step) => replacedBy(step) ?? []);
  const ahead = replacedIn(steps.slice(index));
  const optional = target.found?.item.optionalPasses ?? [];
  return [
    ...(target.found?.item.passesBehind?.(module) ?? []),
    ...(isLowering ? replacedIn(steps.slice(0, index)) : []),
  ].filter((name) => !ahead.includes(name) && !optional.includes(name));
}

/** The function that it gives sets the module, as it is by then, beside the module as it is now. */
function snapshotOf({ module }: ModuleFacts): () => Rereading {
  const codeOf = ({ blocks }: Func): Instruction[] => blocks.flatMap((block) => block.instructions);
  const text = module.print();
  const revisions = new Map(module.functions.map((func) => [func, func.revision]));
  const places = new Map(module.functions.flatMap(codeOf).map((each, at) => [each, at]));
  return () => {
    let originals: Instruction[] | undefined;
    return {
      output: module,
      changed: module.functions.filter((func) => func.revision !== revisions.get(func)),
      originalOf(instruction) {
        const at = places.get(instruction);
        if (at === undefined) return undefined;
        originals ??= mirFormat
          .read(createSourceFile(module.source.name, text), {})
          .functions.flatMap(codeOf);
        return originals[at];
      },
      locationOf: ({ location }) => location,
    };
  };
}

function withAdvice(error: unknown, step: PipelineStep, llvmPass: string): unknown {
  if (!isGpucError(error) || error.diagnostic.rule !== 'unsafe-edit') return error;
  const { rule, message, location, notes = [] } = error.diagnostic;
  const advice = `${describeStep(step)} ran after ${llvmPass}; put it ahead of that pass, or of the one that stands in for it`;
  return new GpucError(rule, message, location, [...notes, { message: advice }]);
}
