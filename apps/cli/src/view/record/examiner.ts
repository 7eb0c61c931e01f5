import { isGpucError, type Examination, type PipelineStep } from '@gpuc/ir';

/** Runs a step that only reads. Undefined if it can't run, as where no chip is named. */
export type Examiner = (step: PipelineStep) => Examination | undefined;

/** A step that the user did not ask for must not cost them the page. `onFailure` hears why it failed. */
export function tolerant(
  examine: (step: PipelineStep) => Examination,
  onFailure: (message: string) => void,
): Examiner {
  return (step) => {
    try {
      return examine(step);
    } catch (error) {
      if (!isGpucError(error)) throw error;
      onFailure(error.message);
      return undefined;
    }
  };
}
