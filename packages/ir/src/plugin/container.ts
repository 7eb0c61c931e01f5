import type { Module } from '../model/model.js';

/** A file that is read by offset, so that it need not fit in memory. */
export interface ByteSource {
  readonly size: number;
  /** Gives fewer bytes only at the end of the file. */
  read(offset: number, length: number): Uint8Array;
}

/** What the host asks of a file's contents. */
export interface ContentChoice {
  /** The chips or target ids that the user wants; all if there is none. */
  readonly picks: readonly string[];
  /** The file was found in a folder, so what was compiled from it may be checked beside it. */
  readonly isFound: boolean;
}

/** One object of device code. Listing it is cheap; `split` reads it. */
export interface CodeContent {
  readonly kind: 'code';
  /** In bytes. Work is shared among threads by it. */
  readonly size: number;
  /** Its parts can be read and checked alone, in any thread. Their order must be fixed. */
  split(): { readonly kernels: number; readonly parts: readonly (() => Module)[] };
}

/** Contents that must be unpacked before they can be listed. */
export interface PackedContent {
  readonly kind: 'packed';
  /** Once it is unpacked. */
  readonly size: number;
  open(): Promise<readonly Content[]>;
}

/** Device code that can't be checked, which makes the check incomplete. */
export interface UncheckedContent {
  readonly kind: 'unchecked';
  /** Names it, and says why. */
  readonly message: string;
}

/** What is passed over and counted: code for a chip that was not picked, or data in unknown packing. */
export interface SkippedContent {
  readonly kind: 'skipped';
  /** The target id, if it was not picked. */
  readonly target?: string;
}

export type Content = CodeContent | PackedContent | UncheckedContent | SkippedContent;
