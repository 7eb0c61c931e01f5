import { levels } from '../model/model.js';
import type { Pass } from './pass.js';
import { API_VERSION, type Plugin } from './plugin.js';

type Fields = Readonly<Record<string, unknown>>;

const REQUIRED = {
  passes: { methods: ['run'], lists: ['levels'] },
  targets: { methods: ['recognises', 'configure'], lists: ['architectures', 'chips'] },
  formats: { methods: ['recognises', 'read'], lists: ['extensions'] },
} as const;

const OPTION_TYPES = ['flag', 'integer', 'string'];
const RULE_LEVELS: readonly unknown[] = ['off', 'note', 'warning', 'error'];
const PIPELINE_WORD = /^[\w.-]+$/;

export function versionProblem(apiVersion: unknown): string | undefined {
  if (apiVersion === API_VERSION) return undefined;
  const stated =
    apiVersion === undefined
      ? 'states no apiVersion'
      : `has apiVersion ${JSON.stringify(apiVersion)}`;
  return `${stated}, but this gpuc supports version ${API_VERSION}`;
}

/** What is wrong with a plugin's default export, worded to follow the plugin's name. */
export function pluginProblem(plugin: unknown): string | undefined {
  if (!isObject(plugin)) return 'has no plugin object as its default export';
  return (
    versionProblem(plugin.apiVersion) ??
    listProblem(plugin, 'passes') ??
    listProblem(plugin, 'targets') ??
    listProblem(plugin, 'formats') ??
    capabilitiesProblem(plugin) ??
    (plugin as unknown as Plugin).passes?.map(passProblem).find(Boolean)
  );
}

function listProblem(plugin: Fields, key: keyof typeof REQUIRED): string | undefined {
  const items = plugin[key] ?? [];
  if (!Array.isArray(items)) return `has '${key}' that is not an array`;
  const seen = new Set<string>();
  for (const item of items as unknown[]) {
    if (!isObject(item) || typeof item.name !== 'string') return `has an unnamed entry in '${key}'`;
    if (seen.has(item.name)) return `has '${item.name}' twice in '${key}'`;
    seen.add(item.name);
    const method = REQUIRED[key].methods.find((name) => typeof item[name] !== 'function');
    if (method !== undefined) return `gives '${item.name}' no '${method}' function`;
    const list = REQUIRED[key].lists.find((name) => !Array.isArray(item[name]));
    if (list !== undefined) return `gives '${item.name}' no '${list}' array`;
    const { rules = [] } = item;
    if (!Array.isArray(rules) || !rules.every(isRule)) {
      return `must give each rule of '${item.name}' a name, a summary, help, and a level of ${RULE_LEVELS.join(', ')}`;
    }
  }
  return undefined;
}

function capabilitiesProblem({ capabilities = [] }: Fields): string | undefined {
  const isWhole = (item: unknown): boolean =>
    isObject(item) &&
    typeof item.target === 'string' &&
    isObject(item.capability) &&
    typeof item.capability.name === 'string' &&
    typeof item.create === 'function';
  if (Array.isArray(capabilities) && capabilities.every(isWhole)) return undefined;
  return "must give each of its 'capabilities' a target's name, a 'capability' and a 'create' function";
}

function passProblem({ name, levels: own, options = {} }: Pass): string | undefined {
  if (own.length === 0 || own.some((level) => !levels.includes(level))) {
    return `must give '${name}' one or more of the levels ${levels.join(', ')}`;
  }
  const unspellable = [name, ...Object.keys(options)].find((word) => !PIPELINE_WORD.test(word));
  if (unspellable !== undefined) {
    return `has the name '${unspellable}', but a pipeline allows only letters, digits, '-', '_' and '.'`;
  }
  const untyped = Object.entries(options).find(
    ([, option]) => !isObject(option) || !OPTION_TYPES.includes(option.type),
  );
  return (
    untyped &&
    `must give option '${untyped[0]}' of '${name}' one of the types ${OPTION_TYPES.join(', ')}`
  );
}

function isRule(rule: unknown): boolean {
  if (!isObject(rule) || !RULE_LEVELS.includes(rule.level)) return false;
  return [rule.name, rule.summary, rule.help].every((text) => typeof text === 'string');
}

function isObject(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null;
}
