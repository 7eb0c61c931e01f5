import { GpucError, wholeFile, type Module, type TargetSpec } from '@gpuc/ir';
import { parseTargetId } from '../isa/chips.js';
import { chipOfTriple, isAmdgpuTriple, withOldArchitecture } from '../isa/triples.js';
import type { LlvmTool } from '../llvm/find-tool.js';

/** The one target that LLVM's tools are told of for a whole module. */
export interface ToolTarget {
  readonly triple: string;
  readonly chip: string;
  /** Those that some of the file's functions name instead. */
  readonly otherChips: readonly string[];
  /** Those that the user's flags add to the file's own. */
  readonly addedFeatures: readonly string[];
  /** Those of the flags that are left out, though not every function has them. */
  readonly ignoredFeatures: readonly string[];
  /** Those that all of the file's functions have. */
  readonly statedFeatures: readonly string[];
}

const DEFAULT_TRIPLE = 'amdgcn-amd-amdhsa';
/** The last release of LLVM that knows the architecture only as `amdgcn`. */
const LAST_WITHOUT_SUBARCHITECTURES = 22;

/** As everywhere in gpuc, what the file says wins and the flags supply the rest. */
export function toolTargetOf(module: Module, flags: TargetSpec = {}): ToolTarget {
  const specs = module.functions.map((func) => func.targetSpec);
  const stated = (specs.length > 0 ? specs : [module.targetSpec]).map(featuresOf);
  const mentioned = new Set(stated.flat().map(subjectOf));
  const triple = [module.targetSpec.triple, flags.triple].find(isAmdgpuTriple) ?? DEFAULT_TRIPLE;
  const cpu = flags.cpu ?? chipOfTriple(triple)?.name;
  const [chip, ...otherChips] = chipsOf(module, [module.targetSpec, ...specs], cpu);
  const statedFeatures = stated.reduce((all, own) => all.filter((each) => own.includes(each)));
  const given = featuresOf(flags);
  const isMentioned = (feature: string): boolean => mentioned.has(subjectOf(feature));
  return {
    triple,
    chip,
    otherChips,
    addedFeatures: given.filter((feature) => !isMentioned(feature)),
    ignoredFeatures: given.filter(
      (feature) =>
        isMentioned(feature) &&
        !statedFeatures.includes(feature) &&
        !/^-wavefrontsize/.test(feature),
    ),
    statedFeatures,
  };
}

/** The chip for functions that name none comes first. */
function chipsOf(module: Module, specs: readonly TargetSpec[], given?: string): string[] {
  const nameOf = (cpu = ''): string[] => {
    const { chip } = parseTargetId(cpu);
    return chip === undefined ? [] : [chip.name];
  };
  const named = [...new Set(specs.map(({ cpu }) => cpu))].flatMap((cpu) => nameOf(cpu));
  const chips = new Set(new Set(named).size === 1 ? named : [...nameOf(given), ...named]);
  if (chips.size > 0) return [...chips];
  const message =
    'the file does not say which chip it is for; name a chip with --mcpu, such as --mcpu=gfx942';
  throw new GpucError('target', message, wholeFile(module.source.name));
}

export function featuresOf({ cpu = '', features = '' }: TargetSpec): string[] {
  return [...parseTargetId(cpu).features, ...features.split(',')]
    .map((feature) => feature.trim())
    .filter((feature) => feature !== '')
    .map((feature) => (/^[+-]/.test(feature) ? feature : `+${feature}`));
}

/** What a feature decides. The two wave sizes decide one thing. */
function subjectOf(feature: string): string {
  return feature.slice(1).replace(/^wavefrontsize\d+$/, 'wavefrontsize');
}

export function tripleFor(tool: LlvmTool, { triple }: ToolTarget): string {
  return tool.version > LAST_WITHOUT_SUBARCHITECTURES ? triple : withOldArchitecture(triple);
}

export function targetArguments(target: ToolTarget, features: readonly string[]): string[] {
  const attributes = features.length > 0 ? [`-mattr=${features.join(',')}`] : [];
  return [`-mcpu=${target.chip}`, ...attributes];
}
