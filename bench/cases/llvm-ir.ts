import type { BenchCase, ScaleCase } from '../case.js';

const HEADER = 'target triple = "amdgcn-amd-amdpal"\n';

function repeat(count: number, line: (index: number) => string): string {
  return Array.from({ length: count }, (_, index) => `${line(index)}\n`).join('');
}

function shader(body: string, name = 'f'): string {
  return `define amdgpu_ps void @${name}(<4 x i32> inreg %r, i32 %s0, i32 %s1) {\n${body}  ret void\n}\n`;
}

/** Neighbours have different scalar offsets, so that each needs a loop of its own. */
function load(index: number): string {
  return `  call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %r, i32 0, i32 %s${index % 2}, i32 0)`;
}

function switchOverLoads(size: number): string {
  const cases = repeat(size, (index) => `    i32 ${index}, label %b${index}`);
  const blocks = repeat(size, (index) => `b${index}:\n${load(index)}\n  br label %join`);
  const sources = repeat(size, (index) => `    , [ ${index}, %b${index} ]`);
  const join = `join:\n  %which = phi i32 [ -1, %0 ]\n${sources}`;
  return shader(`  switch i32 %s0, label %join [\n${cases}  ]\n${blocks}${join}`);
}

function nestedLoops(depth: number): string {
  const heads = repeat(depth, (at) => `b${at}:\n${load(at)}\n  br label %b${at + 1}`);
  const latch = (at: number): string =>
    `b${depth + at}:\n  br i1 %again, label %b${depth - 1 - at}, label %b${depth + at + 1}`;
  const entry = '  %again = icmp eq i32 %s0, 0\n  br label %b0\n';
  return shader(`${entry}${heads}${repeat(depth, latch)}b${2 * depth}:\n`);
}

function scaleCase(
  title: string,
  passes: string,
  size: number,
  text: (size: number) => string,
): ScaleCase {
  return {
    kind: 'scale',
    title,
    size,
    prepare(workspace, count) {
      const file = workspace.write('scale.ll', HEADER + text(count));
      const output = workspace.scratch('scale.out.ll');
      return ['gpuc', 'run', `--passes=${passes}`, '--verify-each', file, '-o', output];
    },
  };
}

const cases: BenchCase[] = [
  scaleCase('LLVM IR: functions', '', 2_000, (size) => repeat(size, (at) => shader('', `f${at}`))),
  scaleCase('LLVM IR: instructions in a block', '', 10_000, (size) => shader(repeat(size, load))),
  scaleCase('LLVM IR: blocks, cases and phi entries', '', 10_000, switchOverLoads),
  scaleCase('resloop: loops in one block', 'resloop', 1_000, (size) => shader(repeat(size, load))),
  scaleCase('resloop: loops that feed one phi', 'resloop', 1_000, switchOverLoads),
  scaleCase('resloop: loads in nested loops', 'resloop', 100, nestedLoops),
];

export default cases;
