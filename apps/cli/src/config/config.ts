import type { Location, RuleLevel } from '@gpuc/ir';

export const CONFIG_NAME = 'gpuc.config.json';
export const LEVELS: readonly RuleLevel[] = ['off', 'warning', 'error'];

/** The top level of a configuration, or one override. Folders and the baseline are absolute. */
export interface Section {
  readonly rules?: Readonly<Record<string, RuleLevel>>;
  readonly ignore?: readonly string[];
  readonly baseline?: string;
  readonly plugins?: readonly string[];
  /** A file is checked under each of these chips, with each set of symbols. */
  readonly mcpu?: readonly string[];
  readonly mattr?: readonly string[];
  readonly include?: readonly string[];
  /** Sets of definitions, each spelled as its flag takes it. */
  readonly defsym?: readonly (readonly string[])[];
  readonly define?: readonly (readonly string[])[];
  readonly workGroupSize?: string;
}

/** A name that only the plugins can confirm. */
export interface Mention {
  readonly kind: 'rule' | 'chip' | 'plugin';
  readonly name: string;
  /** Absent for a flag. */
  readonly location?: Location;
}

export interface Config {
  /** Absolute. Its globs and paths start here. */
  readonly folder: string;
  readonly base: Section;
  readonly overrides: readonly (Section & { readonly files: readonly string[] })[];
  readonly mentions: readonly Mention[];
}

/** `later` wins. Rules and symbols are merged by name, and lists of paths and features add up. */
export function mergeSections(earlier: Section, later: Section): Section {
  const both = (key: 'ignore' | 'plugins' | 'mattr'): string[] => [
    ...(earlier[key] ?? []),
    ...(later[key] ?? []),
  ];
  const sets = (key: 'defsym' | 'define'): string[][] =>
    (earlier[key] ?? [[]]).flatMap((set) => (later[key] ?? [[]]).map((own) => overlay(set, own)));
  return {
    rules: { ...earlier.rules, ...later.rules },
    ignore: both('ignore'),
    baseline: later.baseline ?? earlier.baseline,
    plugins: both('plugins'),
    mcpu: later.mcpu ?? earlier.mcpu,
    mattr: both('mattr'),
    include: [...(later.include ?? []), ...(earlier.include ?? [])],
    defsym: sets('defsym'),
    define: sets('define'),
    workGroupSize: later.workGroupSize ?? earlier.workGroupSize,
  };
}

function overlay(earlier: readonly string[], later: readonly string[]): string[] {
  const nameOf = (definition: string): string => definition.split('=')[0].trim();
  return [...new Map([...earlier, ...later].map((text) => [nameOf(text), text])).values()];
}
