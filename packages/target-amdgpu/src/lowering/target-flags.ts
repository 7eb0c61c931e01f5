import { GpucError, wholeFile, type Module, type TargetSpec } from '@gpuc/ir';
import { parseTargetId } from '../isa/chips.js';

/** The one target that LLVM's tools are told of for a whole module. */
export interface ToolTarget {
  readonly triple: string;
  readonly chip: string;
  /** Those that the user's flags add to the file's own. */
  readonly addedFeatures: readonly string[];
  /** Those that all of the file's functions have. */
  readonly statedFeatures: readonly string[];
}

/** As everywhere in gpuc, what the file says wins and the flags supply the rest. */
export function toolTargetOf(module: Module, flags: TargetSpec = {}): ToolTarget {
  const specs = module.functions.map((func) => func.targetSpec);
  const stated = (specs.length > 0 ? specs : [module.targetSpec]).map(featuresOf);
  const mentioned = new Set(stated.flat().map(subjectOf));
  return {
    triple: module.targetSpec.triple ?? flags.triple ?? 'amdgcn-amd-amdhsa',
    chip: chipOf(module, [module.targetSpec, ...specs], flags),
    addedFeatures: featuresOf(flags).filter((feature) => !mentioned.has(subjectOf(feature))),
    statedFeatures: stated.reduce((all, own) => all.filter((feature) => own.includes(feature))),
  };
}

function chipOf(module: Module, specs: readonly TargetSpec[], flags: TargetSpec): string {
  const nameOf = (cpu = ''): string[] => {
    const { chip } = parseTargetId(cpu);
    return chip === undefined ? [] : [chip.name];
  };
  const named = [...new Set(specs.map(({ cpu }) => cpu))].flatMap((cpu) => nameOf(cpu));
  const chips = named.length > 0 ? [...new Set(named)] : nameOf(flags.cpu);
  if (chips.length === 1) return chips[0];
  const message =
    chips.length === 0
      ? 'the file does not say which chip it is for; name a chip with --mcpu, such as --mcpu=gfx942'
      : `its functions are for different chips (${chips.join(', ')}), so it can't be lowered`;
  throw new GpucError('target', message, wholeFile(module.source.name));
}

function featuresOf({ cpu = '', features = '' }: TargetSpec): string[] {
  return [...parseTargetId(cpu).features, ...features.split(',')]
    .map((feature) => feature.trim())
    .filter((feature) => feature !== '')
    .map((feature) => (/^[+-]/.test(feature) ? feature : `+${feature}`));
}

/** What a feature decides. The two wave sizes decide one thing. */
function subjectOf(feature: string): string {
  return feature.slice(1).replace(/^wavefrontsize\d+$/, 'wavefrontsize');
}

export function targetArguments(target: ToolTarget, features: readonly string[]): string[] {
  const attributes = features.length > 0 ? [`-mattr=${features.join(',')}`] : [];
  return [`-mcpu=${target.chip}`, ...attributes];
}
