import { isGpucError } from '../diagnostic.js';
import type { Plugin, PluginSource } from '../plugin/plugin.js';
import type { Registry } from '../plugin/registry.js';
import type { Rule } from '../plugin/rule.js';
import { hostRules } from './host-rules.js';

export interface DeclaredRule extends Rule {
  /** The package that declares it; undefined for the host's own. */
  readonly package?: string;
  /** The passes that declare it; none for a target's or the host's. */
  readonly passes: readonly string[];
}

export interface RuleCatalog {
  readonly rules: ReadonlyMap<string, DeclaredRule>;
  /** False if a check declares no rules or can't be loaded, so that any name may be a rule. */
  readonly isComplete: boolean;
}

/** The rules of the host and of every plugin. With `wanted`, loads only until it has those. */
export async function ruleCatalog(
  registry: Registry,
  wanted?: readonly string[],
): Promise<RuleCatalog> {
  const rules = new Map<string, DeclaredRule>(
    hostRules.map((rule) => [rule.name, { ...rule, passes: [] }]),
  );
  let isComplete = true;
  for (const source of [...registry.sources].sort((a, b) => rankOf(a) - rankOf(b))) {
    if (wanted?.every((name) => rules.has(name))) break;
    const plugin = await loadIfSound(registry, source);
    const { passes = [], targets = [] } = plugin ?? {};
    if (!plugin || passes.some((pass) => pass.check && !pass.rules)) isComplete = false;
    for (const owner of [...passes, ...targets]) {
      for (const rule of owner.rules ?? []) {
        const first = rules.get(rule.name) ?? { ...rule, package: source.name, passes: [] };
        const name = 'levels' in owner && !first.passes.includes(owner.name) ? [owner.name] : [];
        rules.set(rule.name, { ...first, passes: [...first.passes, ...name] });
      }
    }
  }
  return { rules, isComplete };
}

/** Most rules are those of checks and targets, which a run loads anyway. */
function rankOf({ manifest }: PluginSource): number {
  if (manifest.checks?.length) return 0;
  return manifest.targets?.length ? 1 : 2;
}

async function loadIfSound(registry: Registry, source: PluginSource): Promise<Plugin | undefined> {
  try {
    return await registry.load(source);
  } catch (error) {
    if (isGpucError(error)) return undefined;
    throw error;
  }
}
