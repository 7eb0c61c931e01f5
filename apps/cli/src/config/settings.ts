import type { ReadOptions, RuleLevel } from '@gpuc/ir';
import { readOptionsOf } from '../command/read-options.js';
import type { InputFlags } from '../command/shared-flags.js';
import { usageError } from '../failure.js';
import type { InputFile } from '../files/inputs.js';
import { LEVELS, mergeSections, type Section } from './config.js';

/** One way to read a file: a chip with a set of symbols. */
export interface Variant {
  /** What tells it from the file's other variants, such as `gfx942, TILE=64`. */
  readonly label: string;
  readonly options: ReadOptions;
}

/** What the flags and the configuration together say about one file. Plain data. */
export interface FileSettings {
  readonly rules: Readonly<Record<string, RuleLevel>>;
  /** At least one. */
  readonly variants: readonly Variant[];
  /** Set unless a flag names the one chip: a file that names its own then draws no warning. */
  readonly chipIsDefault: boolean;
  readonly baseline: string | undefined;
  /** The folder from which a finding's identity names the file. */
  readonly root: string;
}

export interface ConfiguredFile extends InputFile {
  readonly settings: FileSettings;
  /** The findings that a baseline has set aside, for which no fix is wanted. */
  readonly knownFingerprints?: readonly string[];
}

/** The flags that bear on a file's settings. A command has those that it needs. */
export type SettingFlags = Partial<InputFlags> & {
  readonly rule?: readonly string[];
  readonly baseline?: string;
  readonly 'work-group-size'?: string;
};

export function sectionOf(flags: SettingFlags): Section {
  const chips = flags.mcpu
    ?.split(',')
    .map((chip) => chip.trim())
    .filter(Boolean);
  const levels = flags.rule?.flatMap((list) => list.split(',')).map(parseLevel);
  return {
    rules: Object.fromEntries(levels ?? []),
    baseline: flags.baseline,
    mcpu: chips?.length ? chips : undefined,
    mattr: flags.mattr,
    include: flags.include,
    defsym: [flags.defsym ?? []],
    define: [flags.define ?? []],
    workGroupSize: flags['work-group-size'],
  };
}

function parseLevel(setting: string): [string, RuleLevel] {
  const [, name = '', text] = /^\s*([^=\s]+)\s*=\s*(\w+)\s*$/.exec(setting) ?? [];
  const level = LEVELS.find((candidate) => candidate === text);
  if (level !== undefined) return [name, level];
  throw usageError(`--rule takes NAME=off, NAME=warning or NAME=error, not '${setting}'`);
}

/** Flags win over the configuration. */
export function settingsOf(configured: Section, flags: SettingFlags): Omit<FileSettings, 'root'> {
  const given = sectionOf(flags);
  const section = mergeSections(configured, given);
  const { defsym: symbolSets = [[]], define: macroSets = [[]] } = section;
  const chips = section.mcpu?.length ? section.mcpu : [undefined];
  const variants = chips.flatMap((mcpu) =>
    symbolSets.flatMap((defsym) =>
      macroSets.map((define): Variant => {
        const merged = {
          ...flags,
          mcpu,
          mattr: [...(section.mattr ?? [])],
          include: [...(section.include ?? [])],
          defsym: [...defsym],
          define: [...define],
          'work-group-size': section.workGroupSize,
        };
        const chip = chips.length > 1 ? [mcpu] : [];
        const label = [...chip, ...differing(defsym, symbolSets), ...differing(define, macroSets)];
        return { label: label.join(', ') || 'the common symbols', options: readOptionsOf(merged) };
      }),
    ),
  );
  return {
    rules: section.rules ?? {},
    variants: [...new Map(variants.map((variant) => [keyOf(variant), variant])).values()],
    chipIsDefault: given.mcpu?.length !== 1,
    baseline: section.baseline,
  };
}

/** A label does not tell a symbol from a preprocessor's macro of the same name. */
function keyOf({ label, options }: Variant): string {
  return JSON.stringify([label, options.defines?.toSorted()]);
}

function differing(set: readonly string[], sets: readonly (readonly string[])[]): string[] {
  return set.filter((definition) => !sets.every((other) => other.includes(definition)));
}
