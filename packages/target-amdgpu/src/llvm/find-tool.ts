import { existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { GpucError, type ReadOptions } from '@gpuc/ir';
import { childProcess } from './child-process.js';

export type LlvmToolName = 'llc' | 'llvm-dis' | 'llvm-mc' | 'llvm-objdump';

export type LlvmToolOptions = Pick<ReadOptions, 'llvmPath' | 'onCommand'>;

export interface LlvmTool {
  readonly name: LlvmToolName;
  readonly path: string;
  /** LLVM's major version. */
  readonly version: number;
  readonly onCommand: LlvmToolOptions['onCommand'];
}

const TESTED_VERSION = 22;
const OLDEST_VERSION = 18;
/** Name suffixes, best first. A bare name may be of any age, so it comes last. */
const SUFFIXES = [22, 23, 24, 25, 26, 21, 20, 19, 18].map((version) => `-${version}`).concat('');

/**
 * Finds one of LLVM's programs: in the folder that the user named, or else on PATH and then in
 * ROCm. `purpose` completes "... needs LLVM's llc" in the error that says what to install.
 */
export function findLlvmTool(
  name: LlvmToolName,
  purpose: string,
  { llvmPath, onCommand }: LlvmToolOptions = {},
): LlvmTool {
  const chosen = llvmPath || process.env.GPUC_LLVM_PATH;
  const rejections: string[] = [];
  for (const path of candidatesFor(name, chosen)) {
    const version = probe(name, path);
    if (typeof version === 'number') return { name, path, version, onCommand };
    rejections.push(`${path} ${version}`);
  }
  const where = chosen
    ? `in ${chosen} (from ${llvmPath ? '--llvm-path' : 'GPUC_LLVM_PATH'})`
    : 'on PATH or in ROCm';
  const wanted = `${name} from LLVM ${OLDEST_VERSION} or later`;
  const advice =
    `install LLVM ${TESTED_VERSION} (Debian and Ubuntu: apt-get install llvm-${TESTED_VERSION}) ` +
    'or ROCm, or give the folder of its programs with --llvm-path or GPUC_LLVM_PATH';
  const notes = [...rejections, advice].map((message) => ({ message }));
  const message = `${purpose} needs ${wanted}, and there is none ${where}`;
  throw new GpucError('llvm-missing', message, undefined, notes);
}

/** The programs of that name, best first, found as LLVM's own are but not tried. */
export function programsNamed(name: string, { llvmPath }: LlvmToolOptions): string[] {
  const chosen = llvmPath || process.env.GPUC_LLVM_PATH;
  return [...(chosen ? candidatesFor(name, chosen) : []), ...candidatesFor(name, undefined)];
}

/** A folder that the user named is the only place searched, so that a typo can't go unseen. */
function candidatesFor(name: string, chosen: string | undefined): string[] {
  const { PATH = '', ROCM_PATH } = process.env;
  const rocm = ROCM_PATH || '/opt/rocm';
  const groups = chosen
    ? [[chosen, join(chosen, 'bin')]]
    : [PATH.split(delimiter).filter(Boolean), [join(rocm, 'llvm/bin'), join(rocm, 'lib/llvm/bin')]];
  const extension = process.platform === 'win32' ? '.exe' : '';
  const paths = groups.flatMap((folders) =>
    SUFFIXES.flatMap((suffix) => folders.map((at) => resolve(at, name + suffix + extension))),
  );
  return [...new Set(paths)].filter((path) => existsSync(path));
}

/** The program's major version, or why it will not do. */
function probe(name: LlvmToolName, path: string): number | string {
  const { stdout, status } = childProcess().spawnSync(path, ['--version'], {
    encoding: 'utf8',
    timeout: 30_000,
  });
  if (status !== 0) return 'does not run';
  const version = Number(/LLVM version (\d+)/.exec(stdout)?.[1]);
  if (Number.isNaN(version)) return 'does not give an LLVM version';
  if (version < OLDEST_VERSION) return `is from LLVM ${version}, which is too old`;
  // Bitcode is read without any target.
  if (name !== 'llvm-dis' && !/^\s*amdgcn\b/m.test(stdout)) return 'lacks the AMDGPU target';
  return version;
}
