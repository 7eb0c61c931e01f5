// Whole kernels with descriptors: as source, as code objects, and in containers.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import type { BenchCase, ScaleCase, Workspace } from '../case.js';

const TARGET = 'amdgcn-amd-amdhsa--gfx942';

function repeat(count: number, piece: (index: number) => string): string {
  return Array.from({ length: count }, (_, index) => piece(index)).join('');
}

function kernel(name: string, body: string): string {
  return `.text\n.globl ${name}\n.p2align 8\n.type ${name},@function\n${name}:
s_load_dwordx2 s[4:5], s[0:1], 0\nv_mov_b32 v2, 0\ns_waitcnt lgkmcnt(0)\n${body}s_endpgm
.rodata\n.p2align 6\n.amdhsa_kernel ${name}
.amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_kernarg_size 8
.amdhsa_next_free_vgpr 4\n.amdhsa_next_free_sgpr 8\n.amdhsa_accum_offset 4\n.end_amdhsa_kernel\n`;
}

/** No two are alike, so that nothing is decoded only once. */
const work = (index: number): string => `v_add_u32 v2, ${1000 + index}, v2\n`;
const guarded = (index: number): string =>
  `s_cmp_eq_u32 s4, ${index}\ns_cbranch_scc1 .L${index}\n${work(index)}.L${index}:\n`;
const manyKernels = (count: number): string => repeat(count, (i) => kernel(`k${i}`, work(i)));

function source(workspace: Workspace, code: string): string {
  return workspace.write('kernels.s', `.amdgcn_target "${TARGET}"\n${code}`);
}

function object(workspace: Workspace, code: string): string {
  const path = workspace.scratch('kernels.o');
  const flags = ['-triple=amdgcn-amd-amdhsa', '-mcpu=gfx942', '-filetype=obj'];
  execFileSync('llvm-mc-22', [...flags, source(workspace, code), '-o', path]);
  return path;
}

/** Has a program pack that many small objects. `OUT` stands for the container's path. */
function packedBy(name: string, [program, ...args]: readonly string[]): Maker {
  return (workspace, count) => {
    const bytes = readFileSync(object(workspace, manyKernels(1)));
    const members = Array.from({ length: count }, (_, index) => `${index}.o`);
    for (const member of members) workspace.write(`members/${member}`, bytes);
    const path = workspace.scratch(`${count}-${name}`);
    const command = [...args.map((word) => (word === 'OUT' ? path : word)), ...members];
    execFileSync(program, command, { cwd: workspace.scratch('members') });
    return path;
  };
}

function bundle(workspace: Workspace, count: number): string {
  const bytes = readFileSync(object(workspace, manyKernels(1)));
  const words = (...values: number[]): Buffer =>
    Buffer.from(BigUint64Array.from(values, BigInt).buffer);
  const head = Buffer.concat([Buffer.from('__CLANG_OFFLOAD_BUNDLE__'), words(count)]);
  const id = Buffer.from(`hipv4-${TARGET}`);
  const start = head.length + count * (words(0, 0, 0).length + id.length);
  const table = Array.from({ length: count }, (_, index) =>
    Buffer.concat([words(start + index * bytes.length, bytes.length, id.length), id]),
  );
  const images = table.map(() => bytes);
  return workspace.write('kernels.hsaco', Buffer.concat([head, ...table, ...images]));
}

type Maker = (workspace: Workspace, size: number) => string;

function scale(title: string, size: number, checks: string, make: Maker): ScaleCase {
  return {
    kind: 'scale',
    title,
    size,
    prepare: (workspace, count) => ['gpuc', 'check', '-j', '1', checks, make(workspace, count)],
  };
}

function ofKernel(what: string, size: number, code: (size: number) => string): ScaleCase {
  return scale(`\`check-kernel\`: ${what}`, size, '--checks=check-kernel', (workspace, count) =>
    source(workspace, code(count)),
  );
}

function ofReader(title: string, size: number, make: Maker): ScaleCase {
  return scale(title, size, '--checks=check-waits', make);
}

const cases: BenchCase[] = [
  ofKernel('instructions in a block', 20_000, (size) => kernel('k', repeat(size, work))),
  ofKernel('blocks', 10_000, (size) => kernel('k', repeat(size / 2, guarded))),
  ofKernel('nested loops', 100, (size) => {
    const latches = repeat(size, (i) => `s_cmp_eq_u32 s4, 0\ns_cbranch_scc1 .L${size - 1 - i}\n`);
    return kernel('k', repeat(size, (i) => `.L${i}:\n${work(i)}`) + latches);
  }),
  ofKernel('kernels', 1_000, manyKernels),
  ofReader('Code object: instructions in a kernel', 20_000, (workspace, size) =>
    object(workspace, kernel('k', repeat(size, work))),
  ),
  ofReader('Code object: blocks in a kernel', 10_000, (workspace, size) =>
    object(workspace, kernel('k', repeat(size / 2, guarded))),
  ),
  ofReader('Code object: kernels', 1_000, (workspace, size) =>
    object(workspace, manyKernels(size)),
  ),
  ofReader('Objects in a bundle', 300, bundle),
  ofReader('Objects in an archive', 300, packedBy('lib.a', ['llvm-ar-22', 'qcS', 'OUT'])),
  ofReader('Objects in a .tar.gz', 300, packedBy('lib.tar.gz', ['tar', 'czf', 'OUT'])),
  ofReader(
    'Objects in a wheel',
    300,
    packedBy('lib.whl', ['python3', '-m', 'zipfile', '-c', 'OUT']),
  ),
];

export default cases;
