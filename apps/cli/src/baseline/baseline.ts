import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { decodeText, GpucError, messageOf, wholeFile, type Diagnostic } from '@gpuc/ir';
import type { ConfiguredFile } from '../config/settings.js';
import { readBytes, STDIN_NAME } from '../files/inputs.js';
import { requireWritable, writeOutput } from '../files/write.js';
import { jsonText } from '../output/text.js';
import { fieldsOf } from '../plugins/packages.js';
import { identityOfFinding, nameFromRoot, type Identity } from './identity.js';

/** Rises when an entry's fields, or the way that its fingerprint is made, change. */
const VERSION = 1;

interface Entry extends Identity {
  /** The places where it shows: its findings, and their repeats. */
  readonly count: number;
}

/** The findings that a project has set aside, as one baseline file records them. */
export class Baseline {
  /** By file, then by fingerprint. */
  private readonly entries = new Map<string, Map<string, Entry>>();
  known = 0;
  private unmatched = 0;

  /** `path` is as messages give it. One that is about to be updated need not exist. */
  constructor(
    readonly path: string,
    private readonly updating: boolean,
  ) {
    if (updating) requireWritable(path);
    if (updating && !existsSync(path)) return;
    for (const entry of readEntries(path)) this.add(entry);
  }

  /** The entries that nothing matched, among those of the files that were checked or are gone. */
  get stale(): number {
    const gone = [...this.entries].filter(([file]) => this.isGone(file));
    return gone.reduce((sum, [, entries]) => sum + entries.size, this.unmatched);
  }

  fingerprintsOf(file: ConfiguredFile): string[] {
    return [...(this.entries.get(nameFromRoot(file))?.keys() ?? [])];
  }

  /** The diagnostics of a file that are new. When updating, all findings become known. */
  sift(diagnostics: readonly Diagnostic[], file: ConfiguredFile): Diagnostic[] {
    const name = nameFromRoot(file);
    if (this.updating) {
      this.entries.delete(name);
      for (const finding of diagnostics.filter(isRecordable).flatMap(unfolded)) {
        this.add({ ...identityOfFinding(finding, file), count: placesOf(finding) });
      }
    }
    const entries = this.entries.get(name) ?? new Map<string, Entry>();
    const spent = new Map<string, number>();
    const isFresh = (finding: Diagnostic): boolean => {
      const { fingerprint } = identityOfFinding(finding, file);
      const before = spent.get(fingerprint) ?? 0;
      const isKnown = before + placesOf(finding) <= (entries.get(fingerprint)?.count ?? 0);
      spent.set(fingerprint, isKnown ? before + placesOf(finding) : before);
      return !isKnown;
    };
    const fresh = diagnostics.filter(
      (finding) =>
        !isRecordable(finding) ||
        entries.size === 0 ||
        unfolded(finding).filter(isFresh).length > 0,
    );
    this.known += diagnostics.length - fresh.length;
    this.unmatched += [...entries.keys()].filter((fingerprint) => !spent.has(fingerprint)).length;
    return fresh;
  }

  /** Keeps the entries of files that this run did not check, unless those are gone. */
  save(): void {
    const kept = [...this.entries].filter(([file]) => !this.isGone(file));
    const keyOf = (entry: Entry): string =>
      [entry.file, entry.function, entry.rule, entry.code, entry.cause].join('\0');
    const findings = kept
      .flatMap(([, entries]) =>
        [...entries.values()].map((entry) => ({ entry, key: keyOf(entry) })),
      )
      .sort((a, b) => (a.key < b.key ? -1 : 1))
      .map(({ entry }) => entry);
    writeOutput(this.path, jsonText({ version: VERSION, findings }));
  }

  private add(entry: Entry): void {
    const entries = this.entries.get(entry.file) ?? new Map<string, Entry>();
    const count = entry.count + (entries.get(entry.fingerprint)?.count ?? 0);
    this.entries.set(entry.file, entries.set(entry.fingerprint, { ...entry, count }));
  }

  private isGone(file: string): boolean {
    return file !== STDIN_NAME && !existsSync(resolve(dirname(this.path), file));
  }
}

/** Notes fail nothing, and `target` is about the flags. */
function isRecordable({ severity, rule }: Diagnostic): boolean {
  return severity !== 'note' && rule !== 'target';
}

function unfolded(finding: Diagnostic): Diagnostic[] {
  return finding.folded?.map((part) => ({ ...finding, ...part })) ?? [finding];
}

/** A new fault may be folded into a known finding, so its repeats count too. */
function placesOf({ repeats = [] }: Diagnostic): number {
  return 1 + repeats.length;
}

function readEntries(path: string): Entry[] {
  const refuse = (message: string, hint: string): GpucError =>
    new GpucError('baseline', message, wholeFile(path), [{ message: hint }]);
  if (!existsSync(path)) throw refuse('there is no such baseline', '--update-baseline makes it');
  const bytes = readBytes({ path, name: path, size: 0 });
  const repair = 'restore it, or delete it and run with --update-baseline';
  let json: Readonly<Record<string, unknown>>;
  try {
    json = fieldsOf(JSON.parse(decodeText(bytes)?.text ?? ''));
  } catch (error) {
    throw refuse(`this baseline is not JSON: ${messageOf(error)}`, repair);
  }
  const { version, findings } = json;
  if (typeof version === 'number' && version > VERSION) {
    throw refuse(`this baseline has version ${version}, not ${VERSION}`, 'use a newer gpuc');
  }
  if (version !== VERSION || !Array.isArray(findings)) throw refuse('this is no baseline', repair);
  const wrong = findings.map(fieldsOf).findIndex(({ file, fingerprint, count }) => {
    return typeof file !== 'string' || typeof fingerprint !== 'string' || !Number.isInteger(count);
  });
  if (wrong >= 0) throw refuse(`entry ${wrong + 1} lacks its file, fingerprint or count`, repair);
  return findings as Entry[];
}
