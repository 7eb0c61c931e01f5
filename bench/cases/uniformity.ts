import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { BenchCase, ScaleCase, Workspace } from '../case.js';

const BASIC = 'gfx942/basic.ll';

/** ROCm's OpenCL built-ins, which the corpus is linked with: 14 MB of IR, in 12,000 functions. */
function builtInLibrary(workspace: Workspace): string {
  const packages = join(dirname(workspace.corpusPath(BASIC)), '../.debs');
  const names = readdirSync(packages, { recursive: true, encoding: 'utf8' });
  const bitcode = names.find((name) => basename(name) === 'opencl.bc');
  if (bitcode === undefined) throw new Error(`there is no opencl.bc in ${packages}`);
  const file = workspace.scratch('opencl.ll');
  execFileSync('llvm-dis-22', [join(packages, bitcode), '-o', file]);
  return file;
}

function repeat(count: number, piece: (index: number) => string): string {
  return Array.from({ length: Math.floor(count) }, (_, index) => piece(index)).join('');
}

/** `body` starts with the block `b0`, and may branch on the divergent `%lane` or on `%wave`. */
function scaleCase(title: string, size: number, body: (size: number) => string): ScaleCase {
  return {
    kind: 'scale',
    title: `uniformity: ${title}`,
    size,
    prepare(workspace, count) {
      const text = `target triple = "amdgcn-amd-amdhsa"
define amdgpu_ps void @f(i32 %id, i1 %lane, i1 inreg %wave) {
entry:\n  br label %b0\n${body(count)}}\n`;
      return [
        'gpuc',
        'run',
        '--passes=uniformity',
        '--disable-output',
        workspace.write('scale.ll', text),
      ];
    },
  };
}

const diamond = (i: number): string => `b${i}:
  br i1 %lane, label %l${i}, label %r${i}
l${i}:\n  br label %j${i}
r${i}:\n  br label %j${i}
j${i}:
  %x${i} = phi i32 [ 0, %l${i} ], [ 1, %r${i} ]
  br label %b${i + 1}
`;

const loop = (i: number): string => `b${i}:\n  br label %h${i}
h${i}:
  %i${i} = phi i32 [ 0, %b${i} ], [ %n${i}, %h${i} ]
  %n${i} = add i32 %i${i}, 1
  %c${i} = icmp ult i32 %n${i}, ${i === 0 ? '%id' : `%n${i - 1}`}
  br i1 %c${i}, label %h${i}, label %b${i + 1}
`;

/** A divergent way out, then a uniform merge that keeps the analysis from stopping at once. */
const wayOut = (i: number): string => `b${i}:\n  br i1 %lane, label %out, label %u${i}
u${i}:\n  br i1 %wave, label %v${i}, label %b${i + 1}
v${i}:\n  br label %b${i + 1}
`;

function chain(count: number, piece: (index: number) => string, last = 'ret void'): string {
  return `${repeat(count, piece)}b${Math.floor(count)}:\n  ${last}\n`;
}

function nest(depth: number): string {
  const header = (i: number): string =>
    `b${i}:\n  %i${i} = add i32 ${i === 0 ? 0 : `%i${i - 1}`}, 1\n  br label %b${i + 1}\n`;
  const latch = (i: number): string =>
    `l${i + 1}:\n  %x${i} = add i32 %i${depth - 1}, 1\n  br i1 %lane, label %b${i}, label %l${i}\n`;
  return `${chain(depth, header, `br label %l${depth}`)}${repeat(depth, latch)}l0:\n  ret void\n`;
}

const cases: readonly BenchCase[] = [
  {
    kind: 'speed',
    title: '`print<uniformity>`',
    peerTitle: '`opt-22`, the same',
    limit: 0.15,
    prepare(workspace) {
      const file = workspace.corpusPath(BASIC);
      return {
        ours: ['gpuc', 'run', '--passes=print<uniformity>', '--disable-output', file],
        peer: ['opt-22', '-passes=print<uniformity>', '-disable-output', file],
      };
    },
  },
  {
    kind: 'speed',
    title: "`uniformity --disable-output`, ROCm's OpenCL library",
    peerTitle: "`opt-22 -passes='require<uniformity>'`",
    limit: 1,
    prepare(workspace) {
      const file = builtInLibrary(workspace);
      return {
        ours: ['gpuc', 'run', '--passes=uniformity', '--disable-output', file],
        peer: ['opt-22', '-passes=require<uniformity>', '-disable-output', file],
      };
    },
  },
  scaleCase('blocks in a chain of divergent diamonds', 10_000, (size) => chain(size / 4, diamond)),
  scaleCase('blocks in a chain of divergent loops', 10_000, (size) => chain(size / 2, loop)),
  scaleCase(
    'blocks with early returns',
    10_000,
    (size) => `${chain(size / 3, wayOut, 'br label %out')}out:\n  ret void\n`,
  ),
  scaleCase(
    'blocks in a loop with many exits',
    10_000,
    (size) => `${chain(size / 3, wayOut, 'br label %b0')}out:\n  ret void\n`,
  ),
  scaleCase('depth of nested divergent loops', 2_000, nest),
];

export default cases;
