import type { Registry } from '../plugin/registry.js';
import { planPipeline, type PipelineStep } from './plan.js';
import { parsePipeline } from './syntax.js';

/** A pipeline, less the step that waits for the assembly that lowering makes. */
export interface FinalPlan {
  readonly steps: readonly PipelineStep[];
  readonly final: PipelineStep | undefined;
  /** The user asked for the final step, rather than the target. */
  readonly isAsked: boolean;
}

/** `finalPass` is the target's; see `Target.finalPass`. */
export async function planFinalPass(
  registry: Registry,
  steps: readonly PipelineStep[],
  finalPass: string | undefined,
): Promise<FinalPlan> {
  const name = parsePipeline(finalPass ?? '').at(0)?.name;
  if (finalPass === undefined || name === undefined || !registry.names('passes').includes(name)) {
    return { steps, final: undefined, isAsked: false };
  }
  const last = steps.at(-1);
  if (last?.label === name) return { steps: steps.slice(0, -1), final: last, isAsked: true };
  return { steps, final: (await planPipeline(registry, finalPass))[0], isAsked: false };
}
