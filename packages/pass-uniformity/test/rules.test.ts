import { expect, it } from 'vitest';
import { analyse } from './support.js';

/** A target whose rules are picked by the names of callees. */
function ruleFor(instruction) {
  if (instruction.calleeName === 'either') return { kind: 'any-uniform', operands: [0, 1] };
  if (instruction.calleeName === 'second') return { kind: 'operands', only: [1] };
  if (instruction.opcode !== 'alloca') return { kind: 'operands' };
  return {
    kind: 'variable',
    writers: instruction.users.filter(({ opcode }) => opcode === 'store'),
  };
}

const rules = {
  argument: (index) =>
    index === 0 ? { kind: 'source', reason: 'it is first' } : { kind: 'uniform' },
  instruction: ruleFor,
};
const target = {
  name: 'toy',
  summary: 'For tests',
  architectures: ['toy'],
  chips: [],
  recognises: () => true,
  configure: (spec) => ({ spec, capability: () => ({ rulesFor: () => rules }) }),
};

async function divergentIn(body) {
  const text = `declare i1 @either(i1, i1)\ndeclare i1 @second(i1, i1)
define void @f(i1 %lane, i1 %wave) {\n${body}\n}`;
  const [{ func, facts }] = await analyse(text, {
    targets: [{ apiVersion: 1, targets: [target] }],
  });
  const values = func.blocks.flatMap((block) => block.instructions).filter(({ name }) => name);
  return values.filter((value) => facts.isDivergent(value)).map(({ name }) => name);
}

it('follows just the operands that a rule names', async () => {
  const body = `%a = call i1 @either(i1 %lane, i1 %wave)
    %b = call i1 @either(i1 %lane, i1 true)
    %c = call i1 @either(i1 %lane, i1 %lane)
    %d = call i1 @second(i1 %lane, i1 %wave)
    %e = call i1 @second(i1 %wave, i1 %lane)
    ret void`;
  expect(await divergentIn(body)).toEqual(['c', 'e']);
});

it('keeps a variable uniform only if all lanes write it alike', async () => {
  const body = `entry:
    %before = alloca i1
    %after = alloca i1
    %data = alloca i1
    %guarded = alloca i1
    %nested = alloca i1
    %looped = alloca i1
    store i1 %wave, ptr %before
    store i1 %lane, ptr %data
    br i1 %lane, label %then, label %join
  then:
    store i1 true, ptr %guarded
    br label %inner
  inner:
    store i1 true, ptr %nested
    br i1 %wave, label %inner, label %join
  join:
    store i1 true, ptr %after
    br label %loop
  loop:
    store i1 true, ptr %looped
    br i1 %lane, label %loop, label %exit
  exit:
    ret void`;
  expect(await divergentIn(body)).toEqual(['data', 'guarded', 'nested', 'looped']);
});

it('stays safe when asked after edits', async () => {
  const [{ func, facts }] = await analyse(`define amdgpu_ps void @f(i1 %lane, i32 inreg %n) {
entry:
  %first = add i32 %n, 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  br i1 %lane, label %loop, label %exit
exit:
  %after = add i32 %next, %n
  ret void
}`);
  const [first, next, after] = ['first', 'next', 'after'].map((name) => func.value(name));
  func.splitBlock(first);
  const added = func.insertBefore(after, '%added = call i32 @llvm.amdgcn.workitem.id.x()');
  func.setOperand(after, 1, added);
  expect(func.blocks.map((block) => facts.hasDivergentBranch(block))).toEqual([
    false,
    false,
    true,
    false,
  ]);
  expect(facts.isDivergentUse(next, 0)).toBe(false);
  expect([
    facts.isDivergent(added),
    facts.isDivergentUse(after, 0),
    facts.isDivergentUse(after, 1),
  ]).toEqual([true, true, true]);
});
