// Compares each package's built declarations with its report in api/; --update rewrites the reports.
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import {
  CompilerState,
  Extractor,
  ExtractorConfig,
  ExtractorLogLevel,
} from '@microsoft/api-extractor';

interface Entry {
  readonly folder: string;
  readonly declarations: string;
  readonly report: string;
}

const root = resolve(import.meta.dirname, '..');
const reportFolder = join(root, 'api');
const update = process.argv.includes('--update');

function entriesOf(folder: string): Entry[] {
  const { exports } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as {
    exports: Record<string, { types?: string }>;
  };
  return Object.entries(exports).flatMap(([subpath, { types }]) => {
    const report = `${basename(folder)}${subpath.slice(1).replaceAll('/', '-')}.api.md`;
    return types === undefined ? [] : [{ folder, declarations: join(folder, types), report }];
  });
}

function configOf({ folder, declarations, report }: Entry, all: readonly Entry[]): ExtractorConfig {
  const compilerOptions = { module: 'NodeNext', target: 'ES2022', strict: true, types: ['node'] };
  const files = all.map((entry) => entry.declarations);
  const quiet = { default: { logLevel: ExtractorLogLevel.None } };
  return ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: join(folder, 'package.json'),
    configObject: {
      projectFolder: folder,
      mainEntryPointFilePath: declarations,
      newlineKind: 'lf',
      compiler: { overrideTsconfig: { compilerOptions, files } },
      apiReport: {
        enabled: true,
        reportFileName: report,
        reportFolder,
        reportTempFolder: join(root, '.cache/api'),
        // A type that an export mentions is part of the interface, named or not.
        includeForgottenExports: true,
      },
      messages: { extractorMessageReporting: quiet, tsdocMessageReporting: quiet },
    },
  });
}

const packages = join(root, 'packages');
const entries = readdirSync(packages).flatMap((name) => entriesOf(join(packages, name)));
const configs = entries.map((entry) => configOf(entry, entries));
const compilerState = CompilerState.create(configs[0], {
  additionalEntryPoints: entries.map((entry) => entry.declarations),
});

mkdirSync(reportFolder, { recursive: true });
const stale = entries.filter((_, index) => {
  const { apiReportChanged, errorCount } = Extractor.invoke(configs[index], {
    compilerState,
    localBuild: update,
    printApiReportDiff: !update,
    messageCallback(message): void {
      message.handled = /^console-(preamble|compiler-version-notice|api-report-not-copied)$/.test(
        message.messageId,
      );
    },
  });
  return errorCount > 0 || (apiReportChanged && !update);
});
if (stale.length > 0) {
  const names = stale.map(({ report }) => `api/${report}`).join(', ');
  console.error(`out of date: ${names}\nRun 'pnpm api:update', and add a changeset.`);
  process.exitCode = 1;
}
