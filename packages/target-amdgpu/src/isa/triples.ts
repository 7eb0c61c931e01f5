// LLVM's triples name the architecture `amdgcn`, or `amdgpu` with an optional chip: `amdgpu9.42`.
import { GpucError } from '@gpuc/ir';
import { findChip, type Chip } from './chips.js';

const ARCHITECTURE = /^(?:amdgcn|amdgpu(?:(\d+)(?:\.([\da-f]+))?)?)(?=-|$)/;

export function isAmdgpuTriple(triple: string | undefined): boolean {
  return ARCHITECTURE.test(triple ?? '');
}

export function withOldArchitecture(triple: string): string {
  return triple.replace(ARCHITECTURE, 'amdgcn');
}

/** The chip that a triple names; for a family, as in `amdgpu10.3`, its generic target. */
export function chipOfTriple(triple = ''): Chip | undefined {
  const match = ARCHITECTURE.exec(triple);
  const [major, minor] = [match?.at(1), match?.at(2)];
  if (major === undefined) return undefined;
  if (minor?.length === 2) return findChip(`gfx${major}${minor}`);
  return findChip(`gfx${major}${minor === undefined ? '' : `-${minor}`}-generic`);
}

/** The named chip, or else the triple's. Throws a `GpucError` if the triple is for another chip. */
export function chipFor(triple: string | undefined, named: Chip | undefined): Chip | undefined {
  const own = chipOfTriple(triple);
  if (own === undefined || named === undefined || own === named) return named ?? own;
  if (own.name.endsWith('-generic') && own.generation === named.generation) return named;
  throw new GpucError(
    'target',
    `the triple '${triple ?? ''}' is for ${own.name}, not ${named.name}`,
  );
}
