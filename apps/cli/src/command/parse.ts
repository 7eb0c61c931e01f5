import { didYouMean } from '@gpuc/ir';
import {
  usageError,
  type CommandDefinition,
  type FlagDefinition,
  type FlagDefinitions,
  type FlagValues,
} from './definition.js';

export interface ParsedArguments {
  readonly flags: FlagValues<FlagDefinitions>;
  readonly operands: readonly string[];
}

/** Reads arguments as LLVM's tools do: any long flag may have one dash or two. */
export function parseArguments(
  command: Pick<CommandDefinition, 'flags' | 'operands'>,
  argv: readonly string[],
): ParsedArguments {
  const given = new Map<string, string[]>();
  const operands: string[] = [];
  for (let at = 0, flagsEnded = false; at < argv.length; at++) {
    const argument = argv[at];
    if (flagsEnded || argument === '-' || !argument.startsWith('-')) operands.push(argument);
    else if (argument === '--') flagsEnded = true;
    else {
      const { name, attached } = identify(argument, command.flags);
      let value = attached;
      if (command.flags[name].kind !== 'switch') {
        if (value === undefined && !argv.at(at + 1)?.startsWith('--')) value = argv.at(++at);
        if (value === undefined) throw usageError(`--${name} needs a value`);
      } else if (value !== undefined) throw usageError(`--${name} takes no value`);
      given.set(name, [...(given.get(name) ?? []), value ?? '']);
    }
  }
  const flags = Object.entries(command.flags).map(
    ([name, flag]) => [name, valueOf(name, flag, given.get(name) ?? [])] as const,
  );
  checkOperands(command, operands);
  return { flags: Object.fromEntries(flags), operands };
}

function identify(argument: string, flags: FlagDefinitions): { name: string; attached?: string } {
  const [, spelled, attached] = /^--?([^=]*)(?:=(.*))?$/s.exec(argument) ?? [];
  const names = Object.keys(flags);
  const byChar = (char: string): string | undefined => names.find((n) => flags[n].char === char);
  const name = names.includes(spelled) ? spelled : byChar(spelled);
  if (name !== undefined) return { name, attached };
  // Not for -o, where a mistyped `-outdir` would quietly write a file named `utdir`.
  const joined = /^-(I|j\d)/.test(argument) ? byChar(argument[1]) : undefined;
  if (joined !== undefined) return { name: joined, attached: argument.slice(2) };
  const hint = didYouMean(
    `--${spelled}`,
    names.map((candidate) => `--${candidate}`),
  );
  throw usageError(`unknown flag '${argument.split('=')[0]}'${hint}`);
}

function valueOf(
  name: string,
  flag: FlagDefinition,
  values: readonly string[],
): boolean | string | readonly string[] | undefined {
  if (flag.kind === 'switch') return values.length > 0;
  const { choices } = flag;
  const wrong = values.find((value) => choices?.includes(value) === false);
  if (wrong !== undefined) {
    throw usageError(`--${name} takes one of ${choices?.join(', ')}, not '${wrong}'`);
  }
  if (flag.kind === 'list') return values;
  if (new Set(values).size > 1) throw usageError(`--${name} is given more than once`);
  return values.at(0);
}

function checkOperands(
  { operands: expected }: Pick<CommandDefinition, 'operands'>,
  operands: readonly string[],
): void {
  const missing = expected.at(operands.length);
  if (missing !== undefined && !missing.optional) throw usageError(`${missing.name} is missing`);
  if (operands.length > expected.length && !expected.at(-1)?.repeats) {
    throw usageError(`unexpected argument '${operands[expected.length]}'`);
  }
}
