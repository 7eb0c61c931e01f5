import type { BenchCase, ScaleCase } from '../case.js';

function scalarizing(title: string, size: number, text: (size: number) => string): ScaleCase {
  return {
    kind: 'scale',
    title: `\`scalarize\`: ${title}`,
    size,
    prepare(workspace, count) {
      const file = workspace.write(
        'uniform.ll',
        `target triple = "amdgcn-amd-amdhsa"\n${text(count)}`,
      );
      const output = workspace.scratch('uniform.out.ll');
      return ['gpuc', 'run', '--passes=scalarize', '--mcpu=gfx942', file, '-o', output];
    },
  };
}

function repeat(count: number, lines: (index: number) => string): string {
  return Array.from({ length: count }, (_, index) => `${lines(index)}\n`).join('');
}

function kernel(body: string): string {
  return `define amdgpu_kernel void @k(i32 %n) !reqd_work_group_size !{i32 256, i32 1, i32 1} {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
${body}  ret void
}
`;
}

function testOfWave(at: number): string {
  return `  %w${at} = udiv i32 %id, 64
  %c${at} = icmp eq i32 %w${at}, %n
  br i1 %c${at}, label %then${at}, label %end${at}
then${at}:
  br label %end${at}
end${at}:`;
}

/** Callees come first, so that each learns only late that its argument is divergent. */
function chainOfCalls(size: number): string {
  const link = (at: number): string => `define internal void @f${at}(i32 %a, i32 %b) {
  ${at === 0 ? '' : `call void @f${at - 1}(i32 %a, i32 %b)`}
  ret void
}`;
  return repeat(size, link) + kernel(`  call void @f${size - 1}(i32 %n, i32 %id)\n`);
}

const cases: BenchCase[] = [
  {
    kind: 'speed',
    title: '`lsopt,waitcnt,skip-branches --emit=asm`, LLVM IR',
    peerTitle: '`llc-22` alone',
    limit: 1.6,
    prepare(workspace) {
      const files = [workspace.corpusPath('gfx942/basic.ll'), '-o', workspace.scratch('lowered.s')];
      return {
        ours: ['gpuc', 'run', '--passes=lsopt,waitcnt,skip-branches', '--emit=asm', ...files],
        peer: ['llc-22', ...files],
      };
    },
  },
  scalarizing('branches on the wave', 2_000, (size) => kernel(repeat(size, testOfWave))),
  scalarizing('functions in a chain of calls', 2_000, chainOfCalls),
];

export default cases;
