// What the readers of containers find, and how they hand their members on.
import { Malformed, type Bytes } from '../bytes.js';

/** The names of the members that lead to something, outermost first. Empty for the file itself. */
export type MemberPath = readonly string[];

export type Entry = { readonly path: MemberPath } & (
  | { readonly kind: 'object'; readonly bytes: Bytes }
  | {
      readonly kind: 'packed';
      readonly size: number;
      /** The target id that its container gives it. */
      readonly target?: string;
      open(): Promise<Entry[]>;
    }
  | { readonly kind: 'unchecked'; readonly reason: string; readonly target?: string }
  | { readonly kind: 'unopened' }
);

/** Lists a member, whatever it is. Undefined if it is no container and no object. */
export type Lister = (bytes: Bytes, path: MemberPath) => Entry[] | undefined;

export const IS_BITCODE = 'is LLVM bitcode, not machine code; check what it is linked into';

const BITCODE_MAGICS = ['BC\xc0\xde', '\xde\xc0\x17\x0b'];

export function startsWith(head: Buffer, magic: string): boolean {
  return head.toString('latin1', 0, magic.length) === magic;
}

export function isBitcode(head: Buffer): boolean {
  return BITCODE_MAGICS.some((magic) => startsWith(head, magic));
}

/** Gives an error the innermost member that it is about. */
export function inMember(error: unknown, path: MemberPath): unknown {
  if (error instanceof Malformed) error.member ??= path;
  return error;
}
