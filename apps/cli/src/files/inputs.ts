import {
  closeSync,
  fstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  realpathSync,
  statSync,
  type Stats,
} from 'node:fs';
import { extname, join, resolve } from 'node:path';
import { GpucError, MAX_INPUT_SIZE, wholeFile } from '@gpuc/ir';
import { errorCode, fileError } from '../failure.js';
import { whenReady } from '../output/streams.js';

/** Plain data, so that it can cross threads. */
export interface InputFile {
  /** Undefined for the standard input. */
  readonly path: string | undefined;
  /** As messages give it. */
  readonly name: string;
  readonly size: number;
  /** Set if it was found in a folder, not named by the user. */
  readonly found?: true;
  /** Set if it was found, and is hidden or has no format's extension: it counts only if it is a container. */
  readonly hasUnknownName?: true;
  /** For a container: the number of shares that its code is checked in, and which one this is. */
  readonly shares?: number;
  readonly share?: number;
}

export const STDIN_NAME = '<stdin>';

/** A fragment is checked as part of each file that includes it; alone it means nothing. */
const FRAGMENT_EXTENSION = '.inc';
const NEVER_CODE = ['.git', '.github', '.hg', '.svn', 'node_modules'];
/** Where libtool puts its libraries, and ROCm the device code of its own. */
const HIDDEN_BUILD_FOLDERS = ['.libs', '.kpack'];
const CHUNK_SIZE = 2 ** 16;

export function inputFileOf(operand: string): InputFile {
  if (operand === '-') return { path: undefined, name: STDIN_NAME, size: 0 };
  return { path: operand, name: operand, size: statsOf(operand)?.size ?? 0 };
}

/** One entry for each file, however many names it was given by. */
export function distinctFiles(files: readonly InputFile[]): InputFile[] {
  const byIdentity = new Map<string, InputFile>();
  for (const file of files) {
    const identity = file.path === undefined ? '' : identityOf(file.path);
    const earlier = byIdentity.get(identity);
    if (earlier === undefined || (earlier.found && !file.found)) byIdentity.set(identity, file);
  }
  return [...byIdentity.values()];
}

/** The same for any two paths that lead to one file. */
export function identityOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return resolve(path);
  }
}

/** The extensions by which a folder's files are taken for programs. */
function searchedExtensions(extensions: readonly string[]): string[] {
  return extensions.filter((extension) => extension !== FRAGMENT_EXTENSION);
}

/** The files named, and those below the folders named that have one of the extensions. */
export function findFiles(operands: readonly string[], extensions: readonly string[]): InputFile[] {
  const { files } = findAllFiles(operands, extensions);
  return requireFiles(
    files.filter(({ hasUnknownName }) => !hasUnknownName),
    operands,
    extensions,
  );
}

export function requireFiles(
  files: InputFile[],
  operands: readonly string[],
  extensions: readonly string[],
): InputFile[] {
  if (files.length > 0) return files;
  const message = `there is no ${searchedExtensions(extensions).join(', ')} file in ${operands.join(', ')}`;
  throw new GpucError('input', message);
}

/** The files named and all below the folders named, and the folders that were not entered. */
export function findAllFiles(
  operands: readonly string[],
  extensions: readonly string[],
): { files: InputFile[]; notEntered: string[] } {
  const search: Search = {
    extensions: searchedExtensions(extensions),
    seen: new Set(),
    notEntered: [],
  };
  const files = operands.flatMap((operand) => {
    if (operand === '-' || !statsOf(operand)?.isDirectory()) return [inputFileOf(operand)];
    return filesBelow(operand, search);
  });
  const notEntered = search.notEntered.filter((folder) => !search.seen.has(identityOf(folder)));
  return { files: distinctFiles(files), notEntered };
}

interface Search {
  readonly extensions: readonly string[];
  readonly seen: Set<string>;
  readonly notEntered: string[];
}

function filesBelow(folder: string, search: Search): InputFile[] {
  const identity = identityOf(folder);
  if (search.seen.has(identity)) return [];
  search.seen.add(identity);
  let names: string[];
  try {
    names = readdirSync(folder).sort();
  } catch {
    // Reading it as an input reports the reason, in its turn among the other files.
    return [inputFileOf(folder)];
  }
  return names.flatMap((name): InputFile[] => {
    if (NEVER_CODE.includes(name)) return [];
    const path = join(folder, name);
    const stats = statsOf(path);
    const isHidden = name.startsWith('.') && !HIDDEN_BUILD_FOLDERS.includes(name);
    if (isHidden && stats?.isDirectory()) {
      search.notEntered.push(path);
      return [];
    }
    if (stats?.isDirectory()) return filesBelow(path, search);
    const file = { path, name: path, size: stats?.size ?? 0, found: true } as const;
    if (!isHidden && search.extensions.includes(extname(name).toLowerCase()))
      return stats?.isFile() === false ? [] : [file];
    return stats?.isFile() ? [{ ...file, hasUnknownName: true }] : [];
  });
}

/** A pipe or a device, which can be read but has no content to replace. */
export function isStream({ path }: InputFile): boolean {
  const stats = path === undefined ? undefined : statsOf(path);
  return stats !== undefined && !stats.isFile() && !stats.isDirectory();
}

function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

export function readBytes({ path, name }: InputFile): Uint8Array {
  let descriptor = 0;
  try {
    if (path !== undefined) descriptor = openSync(path, 'r');
    const stats = fstatSync(descriptor);
    if (stats.isDirectory()) throw new Error('it is a folder');
    refuseIfTooLarge(stats.size, name);
    return stats.isFile() ? readFileSync(descriptor) : readStream(descriptor, name);
  } catch (error) {
    // Node decodes each name as UTF-8, and can't open one that was not.
    const garbled = errorCode(error) === 'ENOENT' && name.includes('\uFFFD');
    throw fileError('read', name, garbled ? new Error('its name is not UTF-8; rename it') : error);
  } finally {
    if (descriptor !== 0) closeSync(descriptor);
  }
}

function readStream(descriptor: number, name: string): Uint8Array {
  const chunks: Uint8Array[] = [];
  const buffer = Buffer.allocUnsafe(CHUNK_SIZE);
  for (let size = 0; ;) {
    const length = readChunk(descriptor, buffer);
    if (length === 0) return Buffer.concat(chunks);
    refuseIfTooLarge((size += length), name);
    chunks.push(Buffer.from(buffer.subarray(0, length)));
  }
}

function readChunk(descriptor: number, buffer: Uint8Array): number {
  try {
    return whenReady(() => readSync(descriptor, buffer));
  } catch (error) {
    // How Windows ends a pipe.
    if (errorCode(error) === 'EOF') return 0;
    throw error;
  }
}

function refuseIfTooLarge(size: number, name: string): void {
  if (size <= MAX_INPUT_SIZE) return;
  const message = `the file is larger than the limit of ${MAX_INPUT_SIZE / 2 ** 20} MiB`;
  throw new GpucError('input', message, wholeFile(name));
}
