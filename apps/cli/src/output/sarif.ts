import { isAbsolute, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ExitStatus, type Diagnostic, type DiagnosticNote, type Location } from '@gpuc/ir';
import { cliVersion } from '../installation.js';

/** The base of relative paths: the folder that gpuc was run in. */
const BASE = 'WORKINGDIR';

/** A SARIF 2.1.0 log. `failures` are what stopped files from being analysed. */
export function sarifLog(
  findings: readonly Diagnostic[],
  failures: readonly Diagnostic[],
  status: ExitStatus,
): object {
  const rules = [...new Set(findings.map(({ rule }) => rule))];
  const driver = { name: 'gpuc', version: cliVersion(), rules: rules.map((id) => ({ id })) };
  const invocation = {
    executionSuccessful: status !== ExitStatus.failed,
    exitCode: status,
    toolExecutionNotifications: failures.map((failure) => ({
      descriptor: { id: failure.rule },
      ...described(failure),
    })),
  };
  const run = {
    tool: { driver },
    invocations: [invocation],
    originalUriBaseIds: { [BASE]: { uri: pathToFileURL(`.${sep}`).href } },
    columnKind: 'utf16CodeUnits',
    results: findings.map((finding) => resultOf(finding, rules.indexOf(finding.rule))),
  };
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [run],
  };
}

function described({ severity, message, location }: Diagnostic): object {
  const locations = location && [{ physicalLocation: physicalLocationOf(location) }];
  return { level: severity, message: { text: message }, locations };
}

function resultOf(finding: Diagnostic, ruleIndex: number): object {
  const { rule, location, notes = [], path = [], data, incomplete } = finding;
  const related = [
    ...expansionsOf(location),
    ...notes.flatMap((note) => [note, ...expansionsOf(note.location)]),
  ];
  const flow = { locations: path.map((step) => ({ location: locationOf(step) })) };
  return {
    ruleId: rule,
    ruleIndex,
    ...described(finding),
    relatedLocations: related.map((note, id) => ({ id, ...locationOf(note) })),
    codeFlows: path.length > 0 ? [{ threadFlows: [flow] }] : undefined,
    properties: data || incomplete ? { ...data, incomplete } : undefined,
  };
}

function expansionsOf(location: Location | undefined): DiagnosticNote[] {
  const frames = location?.macroStack ?? [];
  return frames.map(({ name, position }) => ({ message: `in ${name}`, location: position }));
}

function locationOf({ message, location }: DiagnosticNote): object {
  return { message: { text: message }, physicalLocation: location && physicalLocationOf(location) };
}

function physicalLocationOf({ file, line, column, sourceLine }: Location): object {
  const artifactLocation = isAbsolute(file)
    ? { uri: pathToFileURL(file).href }
    : { uri: file.split(sep).map(encodeURIComponent).join('/'), uriBaseId: BASE };
  if (line === 0) return { artifactLocation };
  const startColumn = Math.max(column, 1);
  const snippet =
    sourceLine === undefined ? undefined : { text: sourceLine.slice(startColumn - 1) };
  return { artifactLocation, region: { startLine: line, startColumn, snippet } };
}
