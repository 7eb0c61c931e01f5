// Libraries, archives and other files that may hold many objects of device code.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { listContents } from '@gpuc/ir';
import type { ByteSource, Content, ContentChoice, ReadOptions, Registry } from '@gpuc/ir';
import { fileError } from '../failure.js';
import { isStream, readBytes, type InputFile } from './inputs.js';

export interface OpenFile {
  /** Undefined if it is no container. */
  readonly contents: readonly Content[] | undefined;
  /** Set for a pipe, which can be read only once. */
  readonly bytes?: Uint8Array;
  /** The contents can be read until this is called. */
  close(): void;
}

/** The system reads no more than 2 GiB at once, and may stop short of what is asked. */
function byteSourceOf(descriptor: number, name: string): ByteSource {
  const read = (offset: number, length: number): Uint8Array => {
    const buffer = Buffer.allocUnsafe(length);
    let filled = 0;
    try {
      for (let count = 1; count > 0 && filled < length; filled += count) {
        count = readSync(descriptor, buffer, filled, length - filled, offset + filled);
      }
    } catch (error) {
      throw fileError('read', name, error);
    }
    return buffer.subarray(0, filled);
  };
  return { size: fstatSync(descriptor).size, read };
}

/** The chips or target ids that `--mcpu` names. */
export function picksOf(mcpu: string | undefined): string[] {
  return (mcpu ?? '').split(',').flatMap((pick) => pick.trim() || []);
}

export async function openFile(
  file: InputFile,
  registry: Registry,
  options: ReadOptions & Pick<ContentChoice, 'picks'>,
): Promise<OpenFile> {
  const list = (source: ByteSource): Promise<readonly Content[] | undefined> =>
    listContents(registry, file.name, source, { ...options, isFound: file.found === true });
  if (file.path === undefined || isStream(file)) {
    const bytes = readBytes(file);
    const read = (offset: number, length: number): Uint8Array =>
      bytes.subarray(offset, offset + length);
    return { contents: await list({ size: bytes.length, read }), bytes, close: () => undefined };
  }
  const descriptor = tryToOpen(file.path);
  // Reading it as any other input gives the reason.
  if (descriptor === undefined) return { contents: undefined, close: () => undefined };
  try {
    const isFile = fstatSync(descriptor).isFile();
    const contents = isFile ? await list(byteSourceOf(descriptor, file.name)) : undefined;
    return { contents, close: () => closeSync(descriptor) };
  } catch (error) {
    closeSync(descriptor);
    throw error;
  }
}

function tryToOpen(path: string): number | undefined {
  try {
    return openSync(path, 'r');
  } catch {
    return undefined;
  }
}

/** The bytes of code, which stand for the work of checking it. */
export function sizeOf(contents: readonly Content[]): number {
  return contents.reduce((sum, content) => sum + ('size' in content ? content.size : 0), 0);
}
