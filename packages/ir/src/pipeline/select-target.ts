import { GpucError, type Diagnostic } from '../diagnostic.js';
import type { Func, Module } from '../model/model.js';
import type { Registry } from '../plugin/registry.js';
import type { Subtarget, Target, TargetSpec } from '../plugin/target.js';
import { wholeFile } from '../source/source-file.js';
import { didYouMean } from '../suggest.js';
import { capabilitiesAddedTo, withAdded, type AddedCapabilities } from './added-capabilities.js';
import { searchPlugins, type Found } from './search.js';

/** A module's target, and the subtarget of each of its functions. */
export class TargetSelection {
  private readonly subtargets = new Map<string, Subtarget>();
  private warned = false;

  constructor(
    readonly found: Found<Target> | undefined,
    private readonly added: AddedCapabilities,
    private readonly module: Module,
    private readonly flags: TargetSpec,
    private readonly report: (diagnostic: Diagnostic) => void,
  ) {}

  /** The same target, for another reading of the same file. Its warnings have been given. */
  for(module: Module): TargetSelection {
    if (this.found !== undefined) module.bind?.(this.found.item);
    return new TargetSelection(this.found, this.added, module, this.flags, () => undefined);
  }

  /** What the file says wins; the flags supply the rest. */
  specOf({ targetSpec: stated }: Func | Module): TargetSpec {
    const { flags } = this;
    return {
      triple: stated.triple ?? flags.triple,
      cpu: stated.cpu ?? flags.cpu,
      features: [flags.features, stated.features].filter(Boolean).join(',') || undefined,
      ...(flags.workGroupSize && { workGroupSize: flags.workGroupSize }),
    };
  }

  subtargetOf(owner: Func | Module): Subtarget | undefined {
    if (this.found === undefined) return undefined;
    const spec = this.specOf(owner);
    const key = `${spec.cpu ?? ''} ${spec.features ?? ''}`;
    let subtarget = this.subtargets.get(key);
    if (subtarget === undefined) {
      const target = this.found.item;
      subtarget = withAdded(target.configure(spec, this.module), target, this.added, this.module);
      this.subtargets.set(key, subtarget);
      this.warnOfIgnoredChip(target, subtarget, spec);
    }
    return subtarget;
  }

  private warnOfIgnoredChip(target: Target, chosen: Subtarget, spec: TargetSpec): void {
    const { cpu } = this.flags;
    if (this.warned || cpu === undefined || cpu === spec.cpu) return;
    // Configuring it rejects an unknown chip, and sees through aliases.
    if (target.configure({ ...spec, cpu }, this.module).spec.cpu === chosen.spec.cpu) return;
    this.warned = true;
    this.report({
      severity: 'warning',
      rule: 'target',
      message: `the file is for ${spec.cpu}, so --mcpu=${cpu} is ignored`,
      data: { ignoredChip: cpu },
      location: wholeFile(this.module.source.name),
    });
  }
}

/** Picks by the file's triple, then the given triple or chip, then the look of the module. */
export async function selectTarget(
  registry: Registry,
  module: Module,
  flags: TargetSpec,
  report: (diagnostic: Diagnostic) => void,
): Promise<TargetSelection> {
  const given = await targetByTriple(registry, flags.triple);
  if (flags.triple !== undefined && given === undefined) {
    const note = `installed targets serve ${registry.names('triples').join(', ') || 'nothing'}`;
    const message = `no installed target serves the triple '${flags.triple}'`;
    throw new GpucError('target', message, undefined, [{ message: note }]);
  }
  const search = (test: (target: Target) => boolean): Promise<Found<Target> | undefined> =>
    searchPlugins(registry, 'targets', ({ targets }) => targets?.find(test));
  const { triple, cpu } = { ...flags, ...module.targetSpec };
  const stated = await targetByTriple(registry, module.targetSpec.triple);
  if (stated !== undefined) warnOfIgnoredTriple(flags, module, report);
  const found =
    stated ??
    given ??
    (await search((target) => target.recognises(module))) ??
    (triple === undefined
      ? await search((target) => hasChip(target, cpu ?? flags.cpu))
      : undefined);
  if (found !== undefined) module.bind?.(found.item);
  if (found !== undefined) warnOfUnknownFeatures(found.item, flags, module, report);
  const added = await capabilitiesAddedTo(found?.item, registry);
  return new TargetSelection(found, added, module, flags, report);
}

/** A triple that leaves out the system, such as `amdgcn`, only picks the target. */
function warnOfIgnoredTriple(
  { triple = '' }: TargetSpec,
  module: Module,
  report: (diagnostic: Diagnostic) => void,
): void {
  const { triple: stated = '' } = module.targetSpec;
  const [given, own] = [triple, stated].map((each) => each.split('-'));
  const differs = (part: number): boolean =>
    !['', 'unknown', own[part]].includes(given.at(part) ?? '');
  if (!differs(0) && !differs(2)) return;
  report({
    severity: 'warning',
    rule: 'target',
    message: `the file is for ${stated}, so --mtriple=${triple} is ignored`,
    location: wholeFile(module.source.name),
  });
}

/** As in LLVM this is no error, since a later release may know the name. */
function warnOfUnknownFeatures(
  target: Target,
  { features }: TargetSpec,
  module: Module,
  report: (diagnostic: Diagnostic) => void,
): void {
  const known = features ? target.featureNames?.() : undefined;
  if (features === undefined || known === undefined) return;
  for (const name of new Set(features.split(',').map((item) => item.trim().replace(/^[+-]/, '')))) {
    if (name === '' || known.includes(name)) continue;
    report({
      severity: 'warning',
      rule: 'target',
      message: `--mattr names '${name}', which is not a known feature of ${target.name}${didYouMean(name, known)}`,
      location: wholeFile(module.source.name),
    });
  }
}

/** Why a module with this triple has no target, and what would give it one. */
export function noTarget(triple: string | undefined): string {
  return triple
    ? `no installed target serves '${triple}'; --mtriple can name another`
    : 'the file names no target; give one with --mtriple or --mcpu';
}

function hasChip(target: Target, cpu: string | undefined): boolean {
  const name = cpu?.split(':')[0] ?? '';
  return target.chips.some((chip) => chip.name === name || chip.aliases.includes(name));
}

async function targetByTriple(
  registry: Registry,
  triple: string | undefined,
): Promise<Found<Target> | undefined> {
  if (triple === undefined) return undefined;
  const [whole] = triple.split('-');
  // A version may follow the name, as in `amdgpu9.42`.
  const architecture = registry.provider('triples', whole) ? whole : whole.replace(/\d.*/, '');
  const source = registry.provider('triples', architecture);
  if (source === undefined) return undefined;
  const { targets } = await registry.load(source);
  const item = targets?.find((target) => target.architectures.includes(architecture));
  return item && { item, source };
}
