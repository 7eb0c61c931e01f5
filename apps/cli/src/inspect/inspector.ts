// Runs the measuring passes over files, as `gpuc check` runs the checks.
import { ExitStatus, GpucError, wholeFile, type Diagnostic } from '@gpuc/ir';
import type { BatchFlags } from '../command/shared-flags.js';
import type { Project } from '../config/project.js';
import type { ConfiguredFile } from '../config/settings.js';
import { filesToCheck } from '../jobs/files-to-check.js';
import { runBatch } from '../jobs/batch.js';
import { Gatherer } from '../jobs/gather.js';
import type { FileResult, Job } from '../jobs/job.js';
import { sharesOf } from '../jobs/shares.js';
import { worstOf } from '../output/reporter.js';
import { checkPipeline } from '../plugins/plan.js';
import { takeInspections } from './collect.js';
import type { Inspection, InspectionRequest } from './report.js';

/** Hears of the results in the order of the files. */
export interface Listener {
  inspected(inspection: Inspection): void;
  /** Follows a file's last inspection. */
  finished(diagnostics: readonly Diagnostic[], log: string): void;
}

/** Gives the worst status of the files. */
export async function inspectFiles(
  paths: readonly string[],
  project: Project,
  flags: BatchFlags,
  inspection: InspectionRequest,
  listener: Listener,
): Promise<ExitStatus> {
  const { files } = await filesToCheck(paths, project, flags.mcpu);
  const registry = await project.confirmNames();

  const passes = registry.names('measures').join(',');
  if (passes === '') throw new GpucError('plugin', 'no installed pass measures anything');
  await checkPipeline(registry, passes, flags.quiet);
  const { plugins } = project;
  const job: Job = { flags, plugins, passes, product: 'nothing', onlyWhereFit: true, inspection };
  const gatherer = new Gatherer();
  let status: ExitStatus = ExitStatus.clean;
  await runBatch(job, files.flatMap(sharesOf), registry, (share, file) => {
    const { inspections, passes: own } = takeInspections(share.passes);
    for (const each of inspections) listener.inspected(each);
    const result = gatherer.add({ ...share, passes: own }, file);
    if (result === undefined) return;
    const skip = skipOf(result, file);
    listener.finished([...result.diagnostics, ...skip], result.log);
    status = worstOf([status, result.status, ...skip.map(() => ExitStatus.incomplete)]);
  });
  return status;
}

/** A file that the user named is not passed over in silence. */
function skipOf({ skipped }: FileResult, { found, name }: ConfiguredFile): Diagnostic[] {
  if (!skipped || found) return [];
  const message = 'code at this stage has no allocated registers; inspect what it compiles to';
  return [
    { severity: 'warning', rule: 'level', message, location: wholeFile(name), incomplete: true },
  ];
}
