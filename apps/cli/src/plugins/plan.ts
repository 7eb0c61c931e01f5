import { planPipeline, type Diagnostic, type PipelineStep, type Registry } from '@gpuc/ir';
import { showDiagnostics } from '../output/diagnostics.js';
import { rivalsFor } from './listing.js';

/** Checks a pipeline before any file is read, and tells of a pass that takes another's name. */
export async function checkPipeline(
  registry: Registry,
  pipeline: string,
  quiet: boolean,
): Promise<PipelineStep[]> {
  const steps = await planPipeline(registry, pipeline);
  const names = quiet ? [] : [...new Set(steps.map(({ pass }) => pass.name))];
  const notes = names.flatMap((name): Diagnostic[] => {
    const [used, ...others] = rivalsFor(registry, 'passes', name);
    const hidden = others.find((other) => other.name !== used.name);
    if (hidden === undefined) return [];
    const message = `pass '${name}' comes from '${used.name}', in place of the one in '${hidden.name}'`;
    return [{ severity: 'note', rule: 'plugin', message }];
  });
  showDiagnostics(notes);
  return steps;
}
