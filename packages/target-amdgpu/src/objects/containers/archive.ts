// Static libraries, with GNU's or BSD's long names.
import { Malformed, type Bytes } from '../bytes.js';
import type { Entry, Lister, MemberPath } from './entry.js';

export const ARCHIVE_MAGIC = '!<arch>\n';
export const THIN_ARCHIVE_MAGIC = '!<thin>\n';
const HEADER_SIZE = 60;

export function listArchive(bytes: Bytes, path: MemberPath, list: Lister): Entry[] {
  const lists: Entry[][] = [];
  let longNames = '';
  for (let at = ARCHIVE_MAGIC.length; at < bytes.size;) {
    const header = bytes.read(at, HEADER_SIZE).toString('latin1');
    const size = Number(/^(\d+) *`\n$/.exec(header.slice(48))?.[1]);
    if (Number.isNaN(size)) throw new Malformed(`the member's header at offset ${at} is damaged`);
    const body = bytes.slice(at + HEADER_SIZE, size);
    at += HEADER_SIZE + size + (size % 2);
    const stated = header.slice(0, 16).trimEnd();
    if (stated === '//') longNames = body.read().toString('latin1');
    // In BSD's form, the name takes the first bytes of the member.
    const nameLength = Number(/^#1\/(\d+)$/.exec(stated)?.[1] ?? 0);
    const name = /^\/\d+$/.test(stated)
      ? lineAt(longNames, Number(stated.slice(1)))
      : body.read(0, nameLength).toString('latin1') || stated;
    const isIndex = ['/', '//', '/SYM64/'].includes(stated) || name.startsWith('__.SYMDEF');
    if (isIndex) continue;
    const member = Buffer.from(name.replace(/\/$|\0.*/s, ''), 'latin1').toString();
    lists.push(list(body.slice(nameLength), [...path, member]) ?? []);
  }
  return lists.flat();
}

function lineAt(text: string, start: number): string {
  return text.slice(start, start + 4096).split(/[\n\0]/, 1)[0];
}
