import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fsyncSync,
  lstatSync,
  openSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
  type Stats,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { GpucError } from '@gpuc/ir';
import { fileError, usageError } from '../failure.js';
import { stdout } from '../output/streams.js';
import { printable } from '../output/text.js';
import { inChunks, type Pieces } from './edited-bytes.js';
import { identityOf } from './inputs.js';

/** Names for a descriptor that is already open, whose file must not be swapped for another. */
const OPEN_DESCRIPTOR = /^\/(dev\/(stderr$|fd\/)|proc\/)/;

/** The files that this run's inputs include, by identity. */
const includedFiles = new Set<string>();

/** Keeps every later output from replacing a file that an input includes. */
export function protectIncluded(path: string): void {
  includedFiles.add(identityOf(path));
}

/** Such a file may be replaced only by its own edit, when it is the `source` too. */
export function refuseIncluded(path: string | undefined, source?: string): void {
  if (path === undefined || isStdout(path) || includedFiles.size === 0) return;
  const identity = identityOf(path);
  if (!includedFiles.has(identity) || (source !== undefined && identityOf(source) === identity))
    return;
  throw new GpucError('output', `the output would overwrite '${path}', which an input includes`);
}

export function isStdout(path: string): boolean {
  return path === '-' || path === '/dev/stdout';
}

/** Refuses a side output whose file the run already reads or writes. */
export function refuseOverwrite(
  flag: string,
  path: string | undefined,
  others: readonly (string | undefined)[],
): void {
  if (path === undefined || isStdout(path)) return;
  const identity = identityOf(path);
  if (others.some((other) => other !== undefined && identityOf(other) === identity)) {
    throw usageError(`${flag} would overwrite '${path}'`);
  }
}

/** Finds a wrong path before the run writes anything else. */
export function requireWritable(path: string | undefined): void {
  if (path === undefined || isStdout(path)) return;
  if (path === '') throw usageError("an output's name is empty");
  try {
    accessSync(existingAt(path) === undefined ? dirname(path) : path, constants.W_OK);
  } catch (error) {
    throw fileError('write', path, error);
  }
}

function existingAt(path: string): Stats | undefined {
  const existing = statSync(path, { throwIfNoEntry: false });
  if (existing?.isDirectory()) throw new Error('it is a folder');
  return existing;
}

/**
 * Writes a file whole or not at all. One that exists keeps its mode, its owner where that is
 * allowed, and any symbolic link to it. `-` is the standard output. If it is `source`, the file
 * that the data was made from, it is also flushed, so that a power cut can't lose both versions.
 */
export function writeOutput(path: string, data: string | Pieces, source?: string): void {
  const chunks = typeof data === 'string' ? [Buffer.from(data)] : inChunks(data);
  if (isStdout(path)) {
    if (stdout.isTerminal) stdout.write(printable(Buffer.concat([...chunks]).toString()));
    else for (const chunk of chunks) stdout.write(chunk);
    return;
  }
  refuseIncluded(path, source);
  try {
    const existing = existingAt(path);
    if (existing?.isFile() === false || OPEN_DESCRIPTOR.test(path)) append(path, chunks);
    else {
      const isSource = source !== undefined && identityOf(source) === identityOf(path);
      replace(followLinks(path), chunks, existing, isSource);
    }
  } catch (error) {
    throw fileError('write', path, error);
  }
}

function append(path: string, chunks: Iterable<Uint8Array>): void {
  const descriptor = openSync(path, 'a');
  try {
    for (const chunk of chunks) writeFileSync(descriptor, chunk);
  } finally {
    closeSync(descriptor);
  }
}

/** Unlike `realpath`, this also follows a link to a file that does not exist yet. */
function followLinks(path: string): string {
  let target = path;
  while (lstatSync(target, { throwIfNoEntry: false })?.isSymbolicLink()) {
    target = resolve(realpathSync(dirname(target)), readlinkSync(target));
  }
  return target;
}

function replace(
  path: string,
  chunks: Iterable<Uint8Array>,
  existing: Stats | undefined,
  flushes: boolean,
): void {
  // A rename would get past a read-only file's protection.
  if (existing !== undefined) accessSync(path, constants.W_OK);
  const unique = `${process.pid}-${Math.random().toString(36).slice(2)}`;
  const temporary = join(dirname(path), `.gpuc-${unique}.tmp`);
  const descriptor = openSync(temporary, 'wx', existing === undefined ? 0o666 : 0o600);
  try {
    try {
      for (const chunk of chunks) writeFileSync(descriptor, chunk);
      if (existing !== undefined) takePlaceOf(existing, descriptor);
      if (flushes) fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

function takePlaceOf({ uid, gid, mode }: Stats, descriptor: number): void {
  try {
    fchownSync(descriptor, uid, gid);
  } catch {
    // Only root may give a file to another user.
  }
  fchmodSync(descriptor, mode & 0o7777);
}
