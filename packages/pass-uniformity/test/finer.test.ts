import { createRandom } from '@gpuc/testkit';
import { describe, expect, it } from 'vitest';
import { bitsAfter } from '../src/finer/bits.js';
import { tableAfter } from '../src/finer/tables.js';
import { analyse, run } from './support.js';

const TRIPLE = 'target triple = "amdgcn-amd-amdhsa"\n';

function kernel(body, { size = [256, 1, 1], attributes = '' } = {}) {
  const required = size ? `!reqd_work_group_size !{${size.map((n) => `i32 ${n}`).join(', ')}}` : '';
  return `${TRIPLE}define amdgpu_kernel void @k(i32 %n, ptr addrspace(1) %out) ${attributes} ${required} {
    entry:
    %x = call i32 @llvm.amdgcn.workitem.id.x()
    %y = call i32 @llvm.amdgcn.workitem.id.y()
    %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
    %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
    ${body}
    ret void
  }\n`;
}

const WAVE64 = { attributes: '"target-cpu"="gfx942"' };
const WAVE32 = { attributes: '"target-cpu"="gfx1100"' };
const HALVES = { attributes: '"target-cpu"="gfx1100" "target-features"="+wavefrontsize64"' };
const CUT = { size: [128, 2, 1], attributes: '"uniform-work-group-size"="false"' };
const whole = (...size) => ({ size, attributes: '"uniform-work-group-size"="true"' });
const FLAT = '%a = mul i32 %y, 24\n%b = add i32 %a, %x\n%r = lshr i32 %b, 6';
const PERMUTE = '%r = call i32 @llvm.amdgcn.ds.bpermute(i32 %n, i32 %x)';
const fromLane = (width) => `%a = and i32 %lane, -${width}\n%b = add i32 %a, %n
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %b, i32 %x)`;

describe('in one function', () => {
  const cases = [
    ['%r = udiv i32 %x, 192', {}, 'uniform'],
    ['%r = udiv i32 %x, 96', {}, 'divergent'],
    ['%r = udiv i32 %x, 96', WAVE32, 'uniform'],
    ['%r = udiv i32 %x, 96', HALVES, 'divergent'],
    ['%r = udiv i32 %x, 64', { size: null }, 'divergent'],
    ['%r = udiv i32 %x, 64', whole(192, 2, 1), 'uniform'],
    ['%r = udiv i32 %x, 64', whole(96, 2, 1), 'divergent'],
    ['%r = udiv i32 %x, 64', CUT, 'divergent'],
    ['%r = add i32 %y, 1', CUT, 'divergent'],
    ['%r = udiv exact i32 %x, 64', {}, 'divergent'],
    ['%r = icmp ult i32 %x, 64', {}, 'uniform'],
    ['%r = icmp ule i32 %x, 64', {}, 'divergent'],
    ['%a = shl i32 %n, 6\n%r = icmp ult i32 %x, %a', {}, 'uniform'],
    ['%a = shl i32 %n, 5\n%r = icmp ult i32 %x, %a', {}, 'divergent'],
    ['%a = shl i32 %n, 8\n%b = add i32 %a, %x\n%r = lshr i32 %b, 6', {}, 'uniform'],
    ['%a = shl i32 %low, 8\n%b = add i32 %a, %x\n%r = lshr i32 %b, 6', {}, 'divergent'],
    ['%a = shl i32 %n, 8\n%b = add i32 %a, %x\n%r = sdiv i32 %b, 64', {}, 'divergent'],
    ['%b = add i32 %n, %x\n%r = lshr i32 %b, 6', {}, 'divergent'],
    [FLAT, whole(24, 8, 1), 'uniform'],
    [FLAT, { size: [24, 8, 1] }, 'divergent'],
    [FLAT, { size: [24, 8, 1], attributes: '"uniform-work-group-size"' }, 'uniform'],
    [FLAT, whole(25, 8, 1), 'divergent'],
    ['%r = sub i32 %x, %lane', {}, 'uniform'],
    ['%r = sub i32 %x, %low', {}, 'divergent'],
    ['%r = sub i32 %x, %low', WAVE32, 'uniform'],
    ['%r = udiv i32 %x, 64\n%w = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %r)', {}, 'divergent'],
    [PERMUTE, {}, 'uniform'],
    [PERMUTE, HALVES, 'divergent'],
    [fromLane(64), { size: null }, 'uniform'],
    [fromLane(32), { size: null }, 'divergent'],
    [
      `%w = udiv i32 %x, 64\n%odd = trunc i32 %x to i1\nbr i1 %odd, label %then, label %end
      then:\nbr label %end\nend:\n%r = phi i32 [ %w, %then ], [ undef, %entry ]`,
      {},
      'divergent',
    ],
    [
      `br label %loop\nloop:\n%i = phi i32 [ 0, %entry ], [ %j, %loop ]\n%j = add i32 %i, 1
      %a = shl i32 %i, 6\n%b = add i32 %a, %x\n%c = icmp ult i32 %i, %x
      br i1 %c, label %loop, label %end\nend:\n%r = lshr i32 %b, 6`,
      {},
      'divergent',
    ],
  ];
  it.each(cases)('%j with %j is %s', async (body, options, verdict) => {
    const [{ func, facts, finer }] = await analyse(kernel(body, { ...WAVE64, ...options }), {
      finer: true,
    });
    const result = func.value('r');
    expect([facts.isDivergent(result), finer.isDivergent(result)]).toEqual([
      true,
      verdict === 'divergent',
    ]);
  });

  it.each([
    [null, [128], 3],
    [null, [96, 2], 5],
    [[96, 2, 1], [128], 5],
  ])(
    'with the size %j and --work-group-size=%j finds %i divergent',
    async (size, workGroupSize, count) => {
      const text = kernel('%r = icmp ult i32 %x, 64', { size });
      const { passes } = await run('uniformity<finer>', 'k.ll', text, {
        target: { workGroupSize },
      });
      expect(passes[0].statistics['divergent values']).toBe(count);
    },
  );

  it('prints the finer verdicts only when asked', async () => {
    const text = kernel('%r = udiv i32 %x, 64');
    const { passes } = await run('print<uniformity>,print<uniformity;finer>', 'k.ll', text);
    expect(passes.map(({ printed }) => /DIVERGENT: +%r /.test(printed))).toEqual([true, false]);
  });
});

describe('an argument', () => {
  const callee = (name, body = '', words = 'internal') =>
    `define ${words} void @${name}(i32 %a) {\n${body}\nret void\n}\n`;
  const CALL = 'call void @f(i32 %n)';
  const CHAIN = callee('g', 'call void @f(i32 %a)');
  const WHOLE_WAVE = '%w = call i32 @llvm.amdgcn.strict.wwm.i32(i32 0)';

  it.each([
    ['that is passed uniform', callee('f') + kernel(CALL), false],
    ['that is the wave', callee('f') + kernel('%w = udiv i32 %x, 64\ncall void @f(i32 %w)'), false],
    ['that is passed on', callee('f') + CHAIN + kernel('call void @g(i32 %n)'), false],
    ['in recursion', callee('f', '%b = add i32 %a, 1\ncall void @f(i32 %b)') + kernel(CALL), false],
    ['that one call passes divergent', callee('f') + kernel(`${CALL}\ncall void @f(i32 %x)`), true],
    ['that is passed on divergent', callee('f') + CHAIN + kernel('call void @g(i32 %x)'), true],
    ['that is passed undefined', callee('f') + kernel('call void @f(i32 undef)'), true],
    ['that is left out', callee('f') + kernel(`${CALL}\ncall void @f()`), true],
    ['of an exported function', callee('f', '', '') + kernel(CALL), true],
    ['of a function without callers', callee('f') + kernel(''), true],
    [
      'of a stored function',
      callee('f') + kernel(`${CALL}\nstore ptr @f, ptr addrspace(1) %out`),
      true,
    ],
    [
      'of a function in a table',
      `${callee('f')}@t = global [1 x ptr] [ptr @f]\n${kernel(CALL)}`,
      true,
    ],
    [
      'of an aliased function',
      `${callee('f')}@h = alias void (i32), ptr @f\n${kernel(CALL)}`,
      true,
    ],
    [
      'of a function that assembly names',
      callee('f') + kernel(`${CALL}\ncall void asm "s_call f", ""()`),
      true,
    ],
    [
      'of a function in prefix data',
      callee('f') + kernel(CALL, { attributes: 'prefix ptr @f' }),
      true,
    ],
    ['of a whole-wave function', callee('f', WHOLE_WAVE) + kernel(CALL), true],
    ['from code for another chip', callee('f') + kernel(CALL, WAVE32), true],
  ])('%s', async (_, text, isDivergent) => {
    const [{ func, finer }] = await analyse(TRIPLE + text.replace(TRIPLE, ''), { finer: true });
    expect(finer.isDivergent(func.arguments[0])).toBe(isDivergent);
  });
});

it('loses no varying bit of any operation on 4-bit integers', () => {
  const random = createRandom(1);
  const all = [...Array(16).keys()].map(BigInt);
  const operations = [
    ...'add sub mul and or xor shl lshr ashr udiv urem sdiv srem'.split(' ').map((it) => [it, 4]),
    ...'ult ule ugt uge slt sle sgt sge'.split(' ').map((it) => ['icmp', 1, it]),
    ...[
      ['zext', 6],
      ['sext', 6],
      ['trunc', 2],
    ],
  ];
  /** What is known of an operand, and the values that lanes may then hold together. */
  function operand() {
    const [possible, some, shared] = [0, 0, 0].map(() => random.pick(all));
    if (random.chance(0.4)) return [{ possible, varying: 0n, constant: possible }, [possible]];
    const varying = random.chance(0.3) ? 0n : possible & some;
    const lanes = all.map((own) => (own & varying) | (shared & possible & ~varying));
    return [{ possible, varying }, [...new Set(lanes)]];
  }
  const wrong = [];
  for (let round = 0; round < 30_000; round++) {
    const [opcode, resultWidth, predicate] = random.pick(operations);
    const operation = { opcode, predicate, width: 4, resultWidth };
    const [[a, left], [b, right]] = [operand(), operand()];
    const bits = bitsAfter(operation, [a, b]);
    const columns = [left.flatMap((x) => right.map(() => x)), left.flatMap(() => right)];
    const results =
      bits &&
      tableAfter(
        operation,
        columns.map((it) => BigUint64Array.from(it)),
      );
    if (results?.some((it) => (it & ~bits.possible) | ((it ^ results[0]) & ~bits.varying))) {
      wrong.push({ operation, a, b });
    }
  }
  expect(wrong.slice(0, 3)).toEqual([]);
});
