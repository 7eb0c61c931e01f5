import { createSourceFile, readLlvm } from '@gpuc/ir';
import { constantValue, evaluateScalar, generateKernel } from '@gpuc/testkit';
import { expect, it } from 'vitest';
import { describeWithLlvm, runTool } from '../../../../test/support/llvm.js';

const read = (text) => readLlvm(createSourceFile('test.ll', text));

it.each([
  ['add i8 200, 100', 44n],
  ['sdiv i8 -7, 2', 253n],
  ['ashr i8 -8, 1', 252n],
  ['shl i8 1, 8', undefined],
  ['add i8 undef, 1', undefined],
  ['icmp slt i8 -1, 0', 1n],
  ['icmp ult i8 -1, 0', 0n],
  ['fcmp une float 0x7FF8000000000000, 1.0', 1n],
  ['fcmp ole float 1.0, 1.0', 1n],
  ['fdiv float 1.0, 3.0', Math.fround(1 / 3)],
  ['sext i1 true to i8', 255n],
  ['fptosi float -2.5 to i8', 254n],
  ['bitcast float 1.0 to <2 x i16>', [0n, 0x3f80n]],
  [
    'select <2 x i1> <i1 true, i1 false>, <2 x i8> splat (i8 1), <2 x i8> zeroinitializer',
    [1n, 0n],
  ],
  [
    'shufflevector <2 x i8> <i8 1, i8 2>, <2 x i8> <i8 3, i8 4>, <3 x i32> <i32 3, i32 poison, i32 0>',
    [4n, undefined, 1n],
  ],
  ['insertvalue { i8, [2 x i8] } zeroinitializer, i8 5, 1, 1', [0n, [0n, 5n]]],
  ['getelementptr { i8, [3 x i32] }, ptr null, i32 2, i32 1, i32 1', 40n],
  ['getelementptr i32, ptr addrspace(3) null, i32 -1', 2n ** 32n - 4n],
])('evaluates %s', (text, expected) => {
  const { first } = read(`define void @f() {\n%x = ${text}\nret void\n}`).functions[0].blocks[0];
  expect(evaluateScalar(first, first.operands.map(constantValue))).toEqual(expected);
});

describeWithLlvm('generated kernels', () => {
  it("pass LLVM's verifier", () => {
    const kernels = Array.from({ length: 60 }, (_, seed) =>
      generateKernel(seed, { irreducible: seed % 2 === 1 })
        .replace('@kernel', `@k${seed}`)
        .replace(seed === 0 ? '' : /^(target|declare).*/gm, ''),
    );
    expect(runTool('opt-22', ['-passes=verify', '-disable-output'], kernels.join('')).stderr).toBe(
      '',
    );
  });
});
