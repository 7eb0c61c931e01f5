import type { Module } from '../model/model.js';
import type { SourceFile } from '../source/source-file.js';
import type { ByteSource, Content, ContentChoice } from './container.js';
import type { TargetSpec } from './target.js';

export interface ReadOptions {
  /** The target for whatever the file leaves unsaid. */
  readonly target?: TargetSpec;
  /** Where assembly's `.include` looks, after the including file's own folder. */
  readonly includeDirectories?: readonly string[];
  /** Assembly symbols defined from outside, as by `--defsym`. */
  readonly symbols?: Readonly<Record<string, string>>;
  /** Reports what the format's own tools would refuse, and goes on: see `Module.validate`. */
  readonly validate?: boolean;
  /** Macros for the C preprocessor, as for `-D`: `NAME` or `NAME=VALUE`. */
  readonly defines?: readonly string[];
  /** The folder that holds LLVM's programs, for the jobs that need them. */
  readonly llvmPath?: string;
  /** For each run of `llc` that lowers the module: `-O3`, `-amdhsa-code-object-version=5`. */
  readonly llcFlags?: readonly string[];
  /** An included file's text, where it is not that on disk, as in an editor. Else undefined. */
  readonly readFile?: (path: string) => string | undefined;
  /** Told of the path of each file that the input includes. */
  readonly onInclude?: (path: string) => void;
  /** Told of each external command before it runs. */
  readonly onCommand?: (command: readonly string[]) => void;
}

interface FormatIdentity {
  readonly name: string;
  /** In lower case, with the dot. */
  readonly extensions: readonly string[];
}

/** Readers throw a `GpucError` for bad input. */
export interface TextFormat extends FormatIdentity {
  readonly binary?: false;
  /** Whether the text is plainly in this format; asked when the file's name does not decide. */
  recognises(text: string): boolean;
  read(source: SourceFile, options: ReadOptions): Module;
}

/** A format that is read through a text form, which is also what its modules print. */
export interface BinaryFormat extends FormatIdentity {
  readonly binary: true;
  recognises(bytes: Uint8Array): boolean;
  read(name: string, bytes: Uint8Array, options: ReadOptions): Module;
  /**
   * For files that may hold several modules, such as libraries. Every file that is checked is
   * offered, whatever its name. Undefined if it is not in this format; empty if it has no device code.
   */
  contentsOf?(
    name: string,
    bytes: ByteSource,
    options: ReadOptions & ContentChoice,
  ): readonly Content[] | undefined;
}

export type Format = TextFormat | BinaryFormat;
