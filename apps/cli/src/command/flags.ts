import { Args, Flags } from '@oclif/core';
import { unmarked } from './spelling.js';

/** A flag that takes one value. */
export const textFlag = Flags.custom<string>({ parse: unmarked });

/** A flag that may be given many times, with one value each time. */
export const listFlag = Flags.custom<string>({
  parse: unmarked,
  multiple: true,
  multipleNonGreedy: true,
  default: [],
  defaultHelp: () => Promise.resolve(undefined),
});

/** oclif would otherwise take a missing argument from the standard input. */
export const operand = Args.custom<string>({ ignoreStdin: true });
