import type { Diagnostic, ExitStatus } from '@gpuc/ir';
import { cliVersion } from '../installation.js';
import type { FileResult } from '../jobs/job.js';

/** Rises when a field of any JSON output is removed or changes its meaning. */
const SCHEMA_VERSION = 1;

/** Puts the fields that every JSON output starts with before its own. */
export function versioned(body: object): object {
  return { version: SCHEMA_VERSION, tool: { name: 'gpuc', version: cliVersion() }, ...body };
}

/** For `--format=json`. */
export function diagnosticsDocument(
  results: readonly FileResult[],
  diagnostics: readonly Diagnostic[],
  status: ExitStatus,
): object {
  const files = results.map(({ name, status, skipped, coverage }) => ({
    file: name,
    status,
    skipped,
    coverage,
  }));
  return versioned({ status, files, diagnostics });
}

/** For `--report`. Times are left out unless asked for, so that reports can be compared. */
export function reportDocument(
  results: readonly FileResult[],
  pipeline: string,
  status: ExitStatus,
  timed: boolean,
): object {
  const files = results.map((result) => ({
    file: result.name,
    status: result.status,
    skipped: result.skipped,
    coverage: result.coverage,
    format: result.format,
    diagnostics: result.diagnostics,
    passes: result.passes.map((pass) => ({
      ...pass,
      milliseconds: timed ? pass.milliseconds : undefined,
    })),
  }));
  return versioned({ pipeline, status, files });
}
