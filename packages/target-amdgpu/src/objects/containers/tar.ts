// Tar files, with GNU's or POSIX's long names.
import { Malformed, stringAt, type Bytes } from '../bytes.js';
import type { Entry, Lister, MemberPath } from './entry.js';

export const TAR_HEADER_SIZE = 512;
/** A header of one of these kinds gives the next member's name, or its name and size. */
const [GNU_NAME, POSIX_FIELDS] = ['L', 'x'];
const FILE_KINDS = ['0', '\0', '7'];
const GNU_SPARSE = 'S';
const SPARSE = "it is stored as a sparse file, which gpuc can't unpack";

export function isTar(head: Buffer): boolean {
  return /^ustar(?:\0| {2}\0)/.test(head.toString('latin1', 257, 265));
}

export function listTar(bytes: Bytes, path: MemberPath, list: Lister): Entry[] {
  const lists: Entry[][] = [];
  let stated = new Map<string, string>();
  for (let at = 0; at < bytes.size;) {
    const header = bytes.read(at, TAR_HEADER_SIZE);
    at += TAR_HEADER_SIZE;
    // Zeros end an archive, but another may have been joined on.
    if (!header.some(Boolean)) continue;
    const size = Number(stated.get('size') ?? sizeIn(header));
    if (!isTar(header) || !Number.isInteger(size)) {
      throw new Malformed(`the member's header at offset ${at - TAR_HEADER_SIZE} is damaged`);
    }
    const body = bytes.slice(at, size);
    at += Math.ceil(size / TAR_HEADER_SIZE) * TAR_HEADER_SIZE;
    const kind = header.toString('latin1', 156, 157);
    if (kind === GNU_NAME) stated.set('path', stringAt(body.read(), 0));
    else if (kind === POSIX_FIELDS) stated = fieldsIn(body.read().toString());
    else {
      const inner = [...path, stated.get('path') ?? nameIn(header)];
      if (kind === GNU_SPARSE || [...stated.keys()].some((key) => key.startsWith('GNU.sparse'))) {
        lists.push([{ kind: 'unchecked', path: inner, reason: SPARSE }]);
      } else if (FILE_KINDS.includes(kind)) lists.push(list(body, inner) ?? []);
      stated = new Map();
    }
  }
  return lists.flat();
}

/** In octal digits or, from 8 GiB on, in binary after a byte that says so. */
function sizeIn(header: Buffer): number {
  if (header[124] === 0x80) return Number(header.readBigUInt64BE(128));
  return parseInt(header.toString('latin1', 124, 136), 8);
}

function nameIn(header: Buffer): string {
  const field = (start: number, end: number): string =>
    header.toString('utf8', start, end).split('\0', 1)[0];
  // GNU's form keeps other things where POSIX's has the folder.
  const folder = header[262] === 0 ? field(345, 500) : '';
  return folder === '' ? field(0, 100) : `${folder}/${field(0, 100)}`;
}

function fieldsIn(text: string): Map<string, string> {
  return new Map(
    [...text.matchAll(/^\d+ ([^=\n]+)=(.*)$/gm)].map(([, key, value]) => [key, value]),
  );
}
