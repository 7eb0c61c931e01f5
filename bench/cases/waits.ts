import { mendMirForLlc } from '../../packages/target-amdgpu/src/lowering/mend-mir.js';
import type { BenchCase, ScaleCase } from '../case.js';

const TARGET = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942"';
const TRIPLE = 'amdgcn-amd-amdhsa';

function lines(count: number, line: (index: number) => string): string {
  return Array.from({ length: count }, (_, index) => line(index)).join('\n');
}

/** A load, and a use of the one that came four earlier. */
function work(index: number): string {
  const [loaded, used] = [2 + (index % 8), 2 + ((index + 4) % 8)];
  return `global_load_dword v${loaded}, v[0:1], off\nv_add_f32 v10, v10, v${used}`;
}

function kernel(name: string, body: string): string {
  return `${name}:\n${body}\ns_endpgm`;
}

function mirFunction(index: number): string {
  return `---
name: f${index}
body: |
  bb.0:
    $vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec
    $vgpr3 = V_MOV_B32_e32 $vgpr2, implicit $exec
    S_ENDPGM 0
...`;
}

function scale(what: string, size: number, code: (size: number) => string): ScaleCase {
  return {
    kind: 'scale',
    title: `\`waitcnt\`: ${what}`,
    size,
    prepare(workspace, count) {
      const input = workspace.write(`waits-${count}.s`, `${TARGET}\n${code(count)}\n`);
      return ['gpuc', 'run', '--passes=waitcnt', input, '-o', workspace.scratch('waits.out.s')];
    },
  };
}

function besideAssembler(title: string, limit: number, checks: readonly string[]): BenchCase {
  return {
    kind: 'speed',
    title,
    peerTitle: '`llvm-mc-22 -filetype=obj`',
    limit,
    prepare(workspace) {
      const input = workspace.corpusPath('gfx942/basic.s');
      const flags = [`-triple=${TRIPLE}`, '-mcpu=gfx942', '-filetype=obj'];
      return {
        ours: ['gpuc', 'check', ...checks, input],
        peer: ['llvm-mc-22', ...flags, input, '-o', workspace.scratch('basic.o')],
      };
    },
  };
}

const cases: BenchCase[] = [
  {
    kind: 'speed',
    title: '`waitcnt`, MIR',
    peerTitle: '`llc-22 -run-pass=si-insert-waitcnts`',
    limit: 0.3,
    prepare(workspace) {
      const text = mendMirForLlc(workspace.corpusText('gfx942/basic.nowait.mir'));
      const files = [workspace.write('nowait.mir', text), '-o', workspace.scratch('waits.mir')];
      return {
        ours: ['gpuc', 'run', '--passes=waitcnt', ...files],
        peer: ['llc-22', '-mcpu=gfx942', '-run-pass=si-insert-waitcnts', ...files],
      };
    },
  },
  besideAssembler('`check --checks=check-waits`, assembly', 0.8, ['--checks=check-waits']),
  besideAssembler('`check` with every default rule, assembly', 1.3, []),
  scale('instructions in a block', 10_000, (size) => kernel('f', lines(size / 2, work))),
  scale('blocks in a function', 10_000, (size) =>
    kernel(
      'f',
      lines(
        size / 2,
        (i) => `s_cmp_eq_u32 s${i % 4}, ${i % 3}\ns_cbranch_scc1 .L${i}\n${work(i)}\n.L${i}:`,
      ),
    ),
  ),
  // A branch reaches 128 KB, which bounds the size of a loop.
  scale('back edges', 500, (size) =>
    kernel('f', `.Lhead:\n${lines(size, (i) => `${work(i)}\ns_cbranch_vccz .Lhead`)}`),
  ),
  scale('nested loops', 100, (size) => {
    const heads = lines(size, (i) => `.L${i}:\n${work(i)}`);
    return kernel('f', `${heads}\n${lines(size, (i) => `s_cbranch_vccz .L${size - 1 - i}`)}`);
  }),
  scale('functions', 2_000, (size) => lines(size, (i) => kernel(`f${i}`, lines(6, work)))),
  {
    kind: 'scale',
    title: '`waitcnt`: functions in MIR',
    size: 3_000,
    prepare(workspace, size) {
      const input = workspace.write(`waits-${size}.mir`, lines(size, mirFunction));
      return ['gpuc', 'run', '--passes=waitcnt', '--mcpu=gfx942', '--disable-output', input];
    },
  },
];

export default cases;
