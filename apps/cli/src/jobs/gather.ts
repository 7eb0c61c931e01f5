// Joins the results of a container's shares, and shows each finding once.
import { ExitStatus, GpucError, statusOf, wholeFile } from '@gpuc/ir';
import type { BinaryInstance, BinaryPlace, Diagnostic, Location, PassOutcome } from '@gpuc/ir';
import { mnemonicOf, templateOf } from '../baseline/identity.js';
import type { InputFile } from '../files/inputs.js';
import type { FileResult } from './job.js';
import { emptyCoverage, type Coverage } from './sweep.js';

interface Group {
  readonly first: Diagnostic;
  readonly instances: BinaryInstance[];
}

/** Takes the results in order. */
export class Gatherer {
  private file = new GatheredFile();

  /** The whole file's result, once this is its last share. */
  add(result: FileResult, input: InputFile): FileResult | undefined {
    const { share = 0, shares = 1 } = input;
    if (result.coverage === undefined && shares <= 1) return result;
    this.file.add(result);
    if (share + 1 < shares) return undefined;
    const whole = this.file.result(input);
    this.file = new GatheredFile();
    return whole;
  }
}

class GatheredFile {
  private readonly groups = new Map<string, Group>();
  private readonly occurrences = new Map<string, number>();
  private readonly failures = new Map<string, Diagnostic>();
  private readonly passes: PassOutcome[] = [];
  private readonly coverage = emptyCoverage();
  private format: string | undefined = undefined;
  private log = '';
  private milliseconds = 0;

  add({
    status,
    diagnostics,
    failures,
    passes,
    coverage,
    log,
    milliseconds,
    format,
  }: FileResult): void {
    this.format ??= format;
    // A share that did not start has only the reason for that.
    const didNotStart = failures === undefined && status === ExitStatus.failed;
    for (const failure of didNotStart ? diagnostics : (failures ?? [])) {
      this.failures.set(failure.message, this.failures.get(failure.message) ?? failure);
    }
    for (const diagnostic of didNotStart ? [] : diagnostics) this.fold(diagnostic);
    for (const pass of passes) this.passes.push(pass);
    addCoverage(this.coverage, coverage ?? emptyCoverage());
    this.log += log;
    this.milliseconds += milliseconds;
  }

  result({ name, found }: InputFile): FileResult {
    const { passes, coverage, log, milliseconds, format } = this;
    const findings = [...this.groups.values()].map(({ first, instances }) =>
      instances.length > 1 ? { ...first, instances } : first,
    );
    const failures = [...this.failures.values()];
    const isEmpty = passes.length + coverage.unchecked + failures.length === 0;
    if (isEmpty && !found) failures.push(whyEmpty(name, coverage));
    const status = failures.length > 0 ? ExitStatus.failed : statusOf(findings);
    const skipped = isEmpty && found ? true : undefined;
    const diagnostics = [...findings, ...failures];
    return { name, status, diagnostics, passes, coverage, log, milliseconds, skipped, format };
  }

  private fold(diagnostic: Diagnostic): void {
    const key = this.keyOf(diagnostic);
    const group = this.groups.get(key) ?? { first: withoutListing(diagnostic), instances: [] };
    this.groups.set(key, group);
    const place = diagnostic.location?.binary;
    if (place === undefined) return;
    const { member, target, symbol, name, offset } = place;
    group.instances.push({ member, target, symbol, name, offset });
  }

  /**
   * Findings are one if they come from the same source lines. Without those they are matched by
   * their template and mnemonics, and by their order in each kernel.
   */
  private keyOf({ rule, severity, message, location, notes = [] }: Diagnostic): string {
    if (location?.binary === undefined) return JSON.stringify([rule, message]);
    const places = [location, ...notes.flatMap((note) => note.location ?? [])];
    const isPlaced = location.source !== undefined;
    const kind = [rule, severity, [...new Set(places.map((place) => describe(place, isPlaced)))]];
    if (isPlaced) return JSON.stringify(kind);
    const { member, target, symbol, name } = location.binary;
    const inKernel = JSON.stringify([kind, member, target, symbol]);
    const nth = (this.occurrences.get(inKernel) ?? 0) + 1;
    this.occurrences.set(inKernel, nth);
    return JSON.stringify([kind, templateOf(name), nth]);
  }
}

function describe({ source, binary }: Location, bySource: boolean): string {
  return source && bySource
    ? `${source.file}:${source.line}`
    : mnemonicOf(binary?.instruction ?? '');
}

/** A part's listing exists nowhere, so its lines would only mislead. */
function withoutListing(diagnostic: Diagnostic): Diagnostic {
  const unlisted = (location: Location): Location => {
    const binary: BinaryPlace | undefined = location.binary;
    return binary ? { ...location, line: 0, column: 0, sourceLine: binary.instruction } : location;
  };
  const placed = <Holder extends { readonly location?: Location }>(holder: Holder): Holder =>
    holder.location ? { ...holder, location: unlisted(holder.location) } : holder;
  const { notes, path, repeats } = diagnostic;
  const rest = {
    notes: notes?.map(placed),
    path: path?.map(placed),
    repeats: repeats?.map(unlisted),
  };
  return { ...placed(diagnostic), ...rest };
}

export function addCoverage(sum: Coverage, more: Coverage): void {
  sum.objects += more.objects;
  sum.kernels += more.kernels;
  sum.unchecked += more.unchecked;
  sum.unopened += more.unopened;
  for (const target of more.unpicked) sum.unpicked.push(target);
}

/** A file that the user named is not clean for want of code. */
function whyEmpty(name: string, { objects, unopened, unpicked }: Coverage): Diagnostic {
  const refusal = (rule: string, message: string): Diagnostic =>
    new GpucError(rule, message, wholeFile(name)).diagnostic;
  if (objects > 0) return refusal('input', 'the code objects in this file hold no code');
  if (unpicked.length > 0) {
    const targets = [...new Set(unpicked)].join(', ');
    return refusal('target', `--mcpu picks none of this file's code, which is for ${targets}`);
  }
  if (unopened > 0)
    return refusal('input', 'this file is packed in a way that gpuc does not open; unpack it');
  return refusal('architecture', 'this file holds no device code');
}
