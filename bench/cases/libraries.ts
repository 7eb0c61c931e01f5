// Code that others ship. docs/performance.md says where to get it.
import { openSync, readdirSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { spellTargetId } from '../../packages/target-amdgpu/src/isa/target-ids.js';
import { Bytes } from '../../packages/target-amdgpu/src/objects/bytes.js';
import { listEntries } from '../../packages/target-amdgpu/src/objects/containers/index.js';
import { ELF_HEADER_SIZE, targetIdOfElf } from '../../packages/target-amdgpu/src/objects/elf.js';
import type { BenchCase, SpeedCase, Workspace } from '../case.js';

const AITER_OBJECTS = 30;
const SPARSE_TARGET = 'gfx90a:xnack-';
/** Shipped code has findings, and parts that can't be followed. */
const STATUSES = [0, 1, 3];
const PEER = '`llvm-objdump-22 -d`';

/** Evenly spread over those in the folder, in the order of their paths. */
function aiterObjects(folder: string): string[] {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  const all = names.filter((name) => name.endsWith('.co')).sort();
  if (all.length < AITER_OBJECTS) throw new Error(`${folder} has only ${all.length} code objects`);
  return Array.from({ length: AITER_OBJECTS }, (_, at) =>
    join(folder, all[Math.floor((at * all.length) / AITER_OBJECTS)]),
  );
}

/** The disassembler can't open a library's bundles, so it gets their objects as files. */
function extractObjects(library: string, workspace: Workspace): string[] {
  const descriptor = openSync(library, 'r');
  const bytes = new Bytes(statSync(library).size, (offset, length) => {
    const buffer = Buffer.allocUnsafe(length);
    return buffer.subarray(0, readSync(descriptor, buffer, 0, length, offset));
  });
  const objects = (listEntries(bytes) ?? []).flatMap((entry, at) => {
    if (entry.kind !== 'object') return [];
    const { chip, features } = targetIdOfElf(entry.bytes.read(0, ELF_HEADER_SIZE));
    if (chip === undefined || spellTargetId(chip, features) !== SPARSE_TARGET) return [];
    return workspace.write(`sparse/${at}.co`, entry.bytes.read());
  });
  if (objects.length === 0) throw new Error(`${library} has no code for ${SPARSE_TARGET}`);
  return objects;
}

function onSparse(title: string, checks: readonly string[]): SpeedCase {
  return {
    kind: 'speed',
    title: `${title}, rocSPARSE's gfx90a code`,
    peerTitle: PEER,
    needs: 'GPUC_ROCSPARSE',
    statuses: STATUSES,
    limit: 1,
    mostMegabytes: 1024,
    isLong: true,
    prepare(workspace) {
      const library = process.env.GPUC_ROCSPARSE ?? '';
      return {
        ours: ['gpuc', 'check', ...checks, `--mcpu=${SPARSE_TARGET}`, library],
        peer: ['llvm-objdump-22', '-d', ...extractObjects(library, workspace)],
      };
    },
  };
}

const cases: BenchCase[] = [
  {
    kind: 'speed',
    title: `\`check\`, ${AITER_OBJECTS} of aiter's objects`,
    peerTitle: PEER,
    needs: 'GPUC_AITER',
    statuses: STATUSES,
    limit: 2,
    prepare() {
      const files = aiterObjects(process.env.GPUC_AITER ?? '');
      return { ours: ['gpuc', 'check', ...files], peer: ['llvm-objdump-22', '-d', ...files] };
    },
  },
  onSparse('`check --checks=check-waits`', ['--checks=check-waits']),
  onSparse('`check`', []),
];

export default cases;
