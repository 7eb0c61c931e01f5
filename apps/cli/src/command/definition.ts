import { GpucError, type ExitStatus } from '@gpuc/ir';

interface FlagBase {
  readonly summary: string;
  readonly char?: 'o' | 'I' | 'j' | 'q';
  /** Its heading in the help. */
  readonly group?: string;
}

interface SwitchFlag extends FlagBase {
  readonly kind: 'switch';
}

/** A `list` may be given many times, a `value` once. */
interface ValueFlag extends FlagBase {
  readonly kind: 'value' | 'list';
  readonly valueName?: string;
  readonly choices?: readonly string[];
}

export type FlagDefinition = SwitchFlag | ValueFlag;
export type FlagDefinitions = Readonly<Record<string, FlagDefinition>>;

type FlagValue<Flag> = Flag extends { kind: 'switch' }
  ? boolean
  : Flag extends { kind: 'list' }
    ? readonly string[]
    : Flag extends { choices: readonly (infer Choice)[] }
      ? Choice | undefined
      : Flag extends { kind: 'value' }
        ? string | undefined
        : unknown;

export type FlagValues<Flags> = { readonly [Name in keyof Flags]: FlagValue<Flags[Name]> };

export interface OperandDefinition {
  readonly name: string;
  readonly summary: string;
  readonly optional?: boolean;
  /** Only the last operand may repeat. */
  readonly repeats?: boolean;
}

export interface CommandDefinition<Flags extends FlagDefinitions = FlagDefinitions> {
  readonly summary: string;
  readonly description?: string;
  /** What follows the command's name in the help's first line. */
  readonly usage: string;
  readonly operands: readonly OperandDefinition[];
  readonly flags: Flags;
  /** Throws a `GpucError` for bad usage or input. */
  run(flags: FlagValues<Flags>, operands: readonly string[]): Promise<ExitStatus>;
}

/** Gives `run` the types that the command's `flags` declare. */
export function defineCommand<const Flags extends FlagDefinitions>(
  command: CommandDefinition<Flags>,
): CommandDefinition {
  return command;
}

export function usageError(message: string): GpucError {
  return new GpucError('usage', message);
}
