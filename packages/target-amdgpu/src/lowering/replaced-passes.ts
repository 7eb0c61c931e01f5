// Settings that one of LLVM's passes obeys, and that a pass which replaces it knows nothing of.
import {
  isLlvmFunction,
  isMirFunction,
  type Func,
  type Module,
  type Pass,
  type ReadOptions,
} from '@gpuc/ir';
import { isOn, valueOfFlag } from './llc-flags.js';
import { WAIT_PASS } from './pass-order.js';
import { featuresOf } from './target-flags.js';

interface Settings {
  readonly features?: readonly string[];
  readonly attributes?: readonly string[];
  readonly flags: readonly string[];
}

const EXPERT_MODE = 'amdgpu-expert-scheduling-mode';

const SETTINGS: Readonly<Record<string, Settings | undefined>> = {
  [WAIT_PASS]: {
    features: ['precise-memory'],
    attributes: [EXPERT_MODE],
    flags: [EXPERT_MODE, 'amdgpu-waitcnt-forcezero', 'amdgpu-waitcnt-load-forcezero'],
  },
  'post-RA-hazard-rec': { flags: ['amdgpu-mfma-padding-ratio', 'amdgpu-snop-padding'] },
};

/** Those that the module or the options turn on for LLVM's pass of that name, each described. */
export function settingsObeyedBy(pass: string, module: Module, options: ReadOptions): string[] {
  const settings = SETTINGS[pass];
  if (settings === undefined) return [];
  const { features = [], attributes = [], flags } = settings;
  const given = featuresOf(options.target ?? {});
  const hasFeature = (func: Func, name: string): boolean =>
    [...given, ...featuresOf(func.targetSpec)].findLast((each) => each.slice(1) === name) ===
    `+${name}`;
  const hasAttribute = (func: Func, name: string): boolean =>
    isMirFunction(func)
      ? isOn(func.attribute(name))
      : isLlvmFunction(func) && isOn(func.attributes.get(name));
  const { functions } = module;
  return [
    ...features
      .filter((name) => functions.some((func) => hasFeature(func, name)))
      .map((name) => `the feature '${name}'`),
    ...attributes
      .filter((name) => functions.some((func) => hasAttribute(func, name)))
      .map((name) => `the attribute '${name}'`),
    ...flags
      .filter((name) => isOn(valueOfFlag(options.llcFlags ?? [], name)))
      .map((name) => `llc's flag -${name}`),
  ];
}

/** Where such a setting is on, LLVM's pass still runs, and its replacement follows it. */
export function keepingLlvmsOwn(pass: Pass, module: Module, options: ReadOptions): Pass {
  const { placement } = pass;
  if (placement === undefined || !('replaces' in placement)) return pass;
  const isNeeded = settingsObeyedBy(placement.replaces, module, options).length > 0;
  return isNeeded ? { ...pass, placement: { follows: placement.replaces } } : pass;
}
