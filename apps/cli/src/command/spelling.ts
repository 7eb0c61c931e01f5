import type { Interfaces } from '@oclif/core';
import { didYouMean } from '@gpuc/ir';
import { usageError } from '../failure.js';

type FlagTable = Interfaces.FlagInput;

/**
 * oclif takes the value in `--mattr=-offset-3f-bug` for the flag `-o`. So a value that starts with a
 * dash reaches it behind a NUL, which no real argument can hold.
 */
const VALUE_MARK = '\0';

/** What clang and llc call a flag, where that differs. */
const OTHER_NAMES = new Map([
  ['mcode-object-version', 'code-object-version'],
  ['amdhsa-code-object-version', 'code-object-version'],
]);

/** What a flag means without a value, if it may have one only after an `=`. */
const BARE_VALUES = new Map([['print-changed', 'verbose']]);

/** The `parse` of each flag that takes any text. */
export function unmarked(value: string): Promise<string> {
  return Promise.resolve(value.replace(VALUE_MARK, ''));
}

/** Rewrites LLVM's spellings (`-mcpu gfx942`, `-Iinclude`) as oclif's (`--mcpu=gfx942`). */
export function respell(argv: readonly string[], flags: FlagTable): string[] {
  const result: string[] = [];
  const given = new Set<string>();
  for (let at = 0; at < argv.length; at++) {
    const argument = argv[at];
    if (argument === '--') return result.concat(argv.slice(at));
    if (argument === '-' || !argument.startsWith('-')) {
      result.push(argument);
      continue;
    }
    const { name, attached } = identify(argument, flags);
    const flag = flags[name];
    if (flag.type === 'boolean') {
      // oclif would take the value for an input file.
      if (attached !== undefined) throw usageError(`--${name} takes no value`);
      result.push(`--${name}`);
      continue;
    }
    // The value of `-Xllc` is itself a flag.
    const lacksValue = argv.at(at + 1)?.startsWith('--') === true && !name.startsWith('X');
    const value = attached ?? BARE_VALUES.get(name) ?? (lacksValue ? undefined : argv.at(++at));
    if (value === undefined) throw usageError(`--${name} needs a value`);
    const spelled = `--${name}=${/^-./.test(value) ? VALUE_MARK : ''}${value}`;
    // Build systems repeat flags, and oclif refuses a second one even with the same value.
    if (flag.multiple || !given.has(spelled)) result.push(spelled);
    given.add(spelled);
  }
  return result;
}

function identify(argument: string, flags: FlagTable): { name: string; attached?: string } {
  const [, given, attached] = /^--?([^=]*)(?:=(.*))?$/s.exec(argument) ?? [];
  const spelled = OTHER_NAMES.get(given) ?? given;
  const names = Object.keys(flags);
  const byChar = (char: string): string | undefined => names.find((n) => flags[n].char === char);
  const name = names.includes(spelled) ? spelled : byChar(spelled);
  if (name !== undefined) return { name, attached };
  // Not for -o, where a mistyped `-outdir` would quietly write a file named `utdir`.
  const joined = /^-([A-Z]|j\d)/.test(argument) ? byChar(argument[1]) : undefined;
  if (joined !== undefined) return { name: joined, attached: argument.slice(2) };
  const hint = didYouMean(
    `--${spelled}`,
    names.map((candidate) => `--${candidate}`),
  );
  throw usageError(`unknown flag '${argument.split('=')[0]}'${hint}`);
}
