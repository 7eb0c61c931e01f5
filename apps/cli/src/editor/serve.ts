import { existsSync } from 'node:fs';
import { Writable } from 'node:stream';
import { serve, type CheckResult, type FileSetup } from '@gpuc/lsp';
import { Baselines } from '../baseline/baselines.js';
import { everyCheck } from '../commands/check.js';
import { CONFIG_NAME } from '../config/config.js';
import type { Project } from '../config/project.js';
import { diagnosticOf } from '../failure.js';
import { emptyResult } from '../jobs/job.js';
import { runEachVariant } from '../jobs/variants.js';
import { showDiagnostics } from '../output/diagnostics.js';

/** `openProject` must give a new project each time, which reads the configuration afresh. */
export function serveEditor(
  openProject: () => Project,
  version: string,
  chosenConfig: string | undefined,
): void {
  // Other commands end when a plugin throws from a timer.
  process.removeAllListeners('uncaughtException');
  process.on('uncaughtException', (error) => showDiagnostics([diagnosticOf(error)]));
  const enter = (folder: string): void => {
    if (existsSync(folder)) process.chdir(folder);
  };
  const setupFor = (path: string): Promise<FileSetup | undefined> => setupOf(openProject(), path);
  const host = { version, configName: CONFIG_NAME, chosenConfig, enter, setupFor };
  serve(host, process.stdin, reserveStdout());
}

/** Whatever a plugin prints goes to stderr, where it can't garble the protocol. */
function reserveStdout(): Writable {
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  return new Writable({ write: (chunk: Buffer, _encoding, done) => void write(chunk, done) });
}

async function setupOf(project: Project, path: string): Promise<FileSetup | undefined> {
  if (await project.isIgnored(path)) return undefined;
  const settings = await project.settingsFor(path);
  const plugins = await project.confirmNames();
  const file = { path, name: path, size: 0, settings };
  return {
    plugins,
    passes: await everyCheck(plugins, []),
    rules: settings.rules,
    variants: settings.variants.map(({ options }) => options),
    baseline: settings.baseline,
    async check(run): Promise<CheckResult> {
      const result = await runEachVariant(settings, run);
      const found = {
        ...emptyResult(path),
        status: result.status,
        diagnostics: result.diagnostics,
      };
      const { status, diagnostics } = new Baselines([file], false).sift(found, file);
      return { ...result, status, diagnostics };
    },
  };
}
