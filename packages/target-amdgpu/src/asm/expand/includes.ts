import { readFileSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { createSourceFile, decodeText, messageOf, type SourceFile } from '@gpuc/ir';
import { StatementError } from '../syntax/cursor.js';

const MAX_INCLUDE_SIZE = 60 * 2 ** 20;

/** Finds and reads included files, each once. */
export class Includes {
  private readonly files = new Map<string, SourceFile>();
  private readonly binaries = new Map<string, Uint8Array>();

  constructor(
    private readonly directories: readonly string[],
    private readonly onInclude?: (path: string) => void,
    private readonly unsaved?: (path: string) => string | undefined,
  ) {}

  /** Looks beside the including file, in the given directories, then in the current one. */
  open(name: string, from: SourceFile): SourceFile {
    const folders = this.foldersFor(name, from);
    for (const folder of folders) {
      const path = join(folder, name);
      const file = this.files.get(path) ?? read(path, this.unsaved?.(path));
      if (file === undefined) continue;
      this.onInclude?.(path);
      this.files.set(path, file);
      return file;
    }
    const where = isAbsolute(name) ? '' : ` in ${[...new Set(folders)].join(', ')}`;
    const message = `can't find the included file '${name}'${where}; add its folder with -I`;
    throw new StatementError(message, 'include');
  }

  /** For `.incbin`. Undefined if the file can't be had, which matters only if control reaches it. */
  bytesOf(name: string, from: SourceFile): Uint8Array | undefined {
    const path = this.locate(name, from);
    if (path === undefined || (sizeOfFile(path) ?? 0) > MAX_INCLUDE_SIZE) return undefined;
    try {
      if (!this.binaries.has(path)) this.binaries.set(path, readFileSync(path));
    } catch {
      return undefined;
    }
    return this.binaries.get(path);
  }

  /** Finds a file without reading it, and tells the host that it is an input. */
  locate(name: string, from: SourceFile): string | undefined {
    const paths = this.foldersFor(name, from).map((folder) => join(folder, name));
    const path = paths.find((each) => sizeOfFile(each) !== undefined);
    if (path !== undefined) this.onInclude?.(path);
    return path;
  }

  private foldersFor(name: string, from: SourceFile): string[] {
    return isAbsolute(name) ? [''] : [dirname(from.name), ...this.directories, '.'];
  }
}

function read(path: string, unsaved: string | undefined): SourceFile | undefined {
  if (unsaved !== undefined) return createSourceFile(path, unsaved);
  const refuse = (why: string): Error =>
    new StatementError(`can't include '${path}': ${why}`, 'include');
  const size = sizeOfFile(path);
  if (size === undefined) return undefined;
  if (size > MAX_INCLUDE_SIZE) throw refuse(`it is over ${MAX_INCLUDE_SIZE / 2 ** 20} MiB`);
  let bytes: Uint8Array;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw refuse(messageOf(error));
  }
  const decoded = decodeText(bytes);
  if (decoded === undefined) throw refuse('it is binary data');
  return createSourceFile(path, decoded.text);
}

/** Undefined for anything but a regular file: a device or a pipe might never end. */
function sizeOfFile(path: string): number | undefined {
  try {
    const status = statSync(path);
    return status.isFile() ? status.size : undefined;
  } catch {
    return undefined;
  }
}
