import { isAbsolute, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  ExitStatus,
  type Diagnostic,
  type DiagnosticNote,
  type Location,
  type Rule,
  type TextEdit,
} from '@gpuc/ir';
import { identityOfFinding } from '../baseline/identity.js';
import type { ConfiguredFile } from '../config/settings.js';
import { cliVersion } from '../installation.js';
import type { Finding } from '../jobs/fixes.js';
import { binaryPlaceText, instancesText, linePlaceOf } from './places.js';
import { ruleMarkdown } from './rules.js';

/** The base of relative paths: the folder that gpuc was run in. */
const BASE = 'WORKINGDIR';

export interface FileFindings {
  readonly file: ConfiguredFile;
  readonly diagnostics: readonly Finding[];
  /** If so, the last diagnostic says what stopped the file from being analysed. */
  readonly failed: boolean;
}

/** A SARIF 2.1.0 log. */
export function sarifLog(
  files: readonly FileFindings[],
  declared: ReadonlyMap<string, Rule>,
  status: ExitStatus,
): object {
  const failures = files.flatMap(({ diagnostics, failed }) =>
    failed ? diagnostics.slice(-1) : [],
  );
  const findings = files.flatMap(({ file, diagnostics, failed }) =>
    withFingerprints(failed ? diagnostics.slice(0, -1) : diagnostics, file),
  );
  const rules = [...new Set(findings.map(({ finding }) => finding.rule))];
  const driver = {
    name: 'gpuc',
    version: cliVersion(),
    semanticVersion: cliVersion(),
    rules: rules.map((id) => descriptorOf(id, declared.get(id))),
  };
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
    results: findings.map(({ finding, fingerprint }) =>
      resultOf(finding, rules.indexOf(finding.rule), fingerprint),
    ),
  };
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [run],
  };
}

/** GitHub requires all three texts, so a rule that its plugin does not declare gets plain ones. */
function descriptorOf(id: string, rule: Rule | undefined): object {
  const summary = `${rule?.summary ?? `A finding of the rule '${id}'`}.`;
  const help = rule?.help ?? 'The plugin that reports this rule does not describe it.';
  const level = rule?.level ?? 'warning';
  return {
    id,
    shortDescription: { text: summary },
    fullDescription: { text: `${summary} ${help}` },
    help: { text: help, markdown: rule && ruleMarkdown(rule) },
    defaultConfiguration: level === 'off' ? { enabled: false } : { level },
  };
}

/** A baseline's fingerprints. Findings that share one are numbered, from the second on. */
function withFingerprints(
  findings: readonly Finding[],
  file: ConfiguredFile,
): { finding: Finding; fingerprint: string }[] {
  const seen = new Map<string, number>();
  return findings.map((finding) => {
    const { fingerprint } = identityOfFinding(finding, file);
    const count = (seen.get(fingerprint) ?? 0) + 1;
    seen.set(fingerprint, count);
    return { finding, fingerprint: count === 1 ? fingerprint : `${fingerprint}:${count}` };
  });
}

function fixOf(edits: readonly TextEdit[]): object {
  const replacements = edits.map(({ start, end, text }) => ({
    deletedRegion: {
      startLine: start.line,
      startColumn: start.column,
      endLine: end.line,
      endColumn: end.column,
    },
    insertedContent: { text },
  }));
  const added = edits.flatMap(({ text }) => text.trim().replace(/\s*\n\s*/g, '; ') || []);
  return {
    description: { text: added.length > 0 ? `Write ${added.join('; ')}` : 'Remove the fault' },
    artifactChanges: [{ artifactLocation: artifactLocationOf(edits[0].start.file), replacements }],
  };
}

function described({ severity, message, location }: Diagnostic): object {
  const locations = location && [placeOf(location)];
  return { level: severity, message: { text: message }, locations };
}

function resultOf(finding: Finding, ruleIndex: number, fingerprint: string): object {
  const { rule, location, notes = [], path = [], data, incomplete, fix, instances } = finding;
  const elsewhere = instancesText(finding);
  const related = [
    ...expansionsOf(location),
    ...notes.flatMap((note) => [note, ...expansionsOf(note.location)]),
    ...(elsewhere === undefined ? [] : [{ message: elsewhere }]),
  ];
  const flow = { locations: path.map((step) => ({ location: locationOf(step) })) };
  return {
    ruleId: rule,
    ruleIndex,
    ...described(finding),
    partialFingerprints: { 'gpuc/v1': fingerprint },
    fixes: fix && [fixOf(fix)],
    relatedLocations: related.map((note, id) => ({ id, ...locationOf(note) })),
    codeFlows: path.length > 0 ? [{ threadFlows: [flow] }] : undefined,
    properties: data || incomplete || instances ? { ...data, incomplete, instances } : undefined,
  };
}

function expansionsOf(location: Location | undefined): DiagnosticNote[] {
  const frames = location?.macroStack ?? [];
  const notes = frames.map(({ name, position }) => ({ message: `in ${name}`, location: position }));
  if (location?.source === undefined) return notes;
  const { binary, source } = location;
  // Of the two places of compiled code, this is the one that is not the result's own.
  const other = binary
    ? { message: binaryPlaceText(binary), location: { ...location, source: undefined } }
    : { message: 'compiled from here', location: source };
  return [...notes, other];
}

function locationOf({ message, location }: DiagnosticNote): object {
  return { message: { text: message }, ...(location && placeOf(location)) };
}

function placeOf(location: Location): object {
  const { binary } = location;
  const physicalLocation = physicalLocationOf(linePlaceOf(location));
  if (binary === undefined) return { physicalLocation };
  const { name, symbol, address: relativeAddress, target, member, offset, around } = binary;
  const address = location.source ? undefined : { relativeAddress, kind: 'instruction' };
  return {
    physicalLocation: { ...physicalLocation, address },
    logicalLocations: [{ fullyQualifiedName: name, decoratedName: symbol, kind: 'function' }],
    properties: { container: location.file, member, target, offset, around },
  };
}

function artifactLocationOf(file: string): object {
  return isAbsolute(file)
    ? { uri: pathToFileURL(file).href }
    : { uri: file.split(sep).map(encodeURIComponent).join('/'), uriBaseId: BASE };
}

function physicalLocationOf({ file, line, column, sourceLine }: Location): object {
  const artifactLocation = artifactLocationOf(file);
  if (line === 0) return { artifactLocation };
  const startColumn = Math.max(column, 1);
  const snippet =
    sourceLine === undefined ? undefined : { text: sourceLine.slice(startColumn - 1) };
  return { artifactLocation, region: { startLine: line, startColumn, snippet } };
}
