import { defineCapability, definePass, GpucError, manifestOf, runPipeline } from '@gpuc/ir';
import { describe, expect, it } from 'vitest';

const kernel = `target triple = "toy-unknown-unknown"

define i32 @f(i32 %x) #0 {
  %a = add i32 %x, 1 ; gpuc-ignore: no-adds
  %b = add i32 %a, 2
  ret i32 %b
}

attributes #0 = { "target-cpu"="big" }
`;

const lanes = defineCapability('lanes', 1);
const toy = {
  name: 'toy',
  summary: '',
  architectures: ['toy'],
  chips: [],
  recognises: () => false,
  configure: (spec) => ({
    spec,
    capability: ({ name, version }) => (name === 'lanes' && version === 1 ? spec.cpu : undefined),
  }),
};

const pass = (name, run, rest = {}) =>
  definePass({ name, summary: '', levels: ['llvm'], run, ...rest });

function source(name, passes, rest = {}) {
  const plugin = { apiVersion: 1, passes };
  return { name, manifest: manifestOf(plugin), load: async () => plugin, ...rest };
}

function run(passes, plugins, rest = {}) {
  const input = { name: 'k.ll', content: kernel };
  return runPipeline({
    plugins: [{ apiVersion: 1, targets: [toy] }, ...plugins],
    input,
    passes,
    ...rest,
  });
}

async function failureOf(...request) {
  const { status, output, diagnostics } = await run(...request);
  expect([status, output]).toEqual([2, undefined]);
  return diagnostics.at(-1).message;
}

const edit = pass('edit', (func) => func.replace(func.blocks[0].first, '%a = sub i32 %x, 1'));

describe('a run', () => {
  it('prints the edits and nothing else', async () => {
    const { status, output, passes } = await run('edit', [source('p', [edit])]);
    expect(output).toBe(kernel.replace('%a = add', '%a = sub'));
    expect([status, passes[0].changed]).toEqual([0, true]);
  });

  it('reports findings, less those that a comment suppresses', async () => {
    const noAdds = pass('no-adds', (func, context) => {
      for (const { opcode, location } of func.blocks[0].instructions) {
        if (opcode === 'add')
          context.report({ severity: 'error', rule: 'no-adds', message: '', location });
      }
    });
    const { status, diagnostics } = await run('no-adds', [source('p', [noAdds])]);
    expect([status, diagnostics.map(({ location }) => location.line)]).toEqual([1, [5]]);
  });

  it('is not clean if code could not be analysed', async () => {
    const unsure = pass('unsure', (func, context) => context.incomplete('odd', '', func.location));
    expect((await run('unsure', [source('p', [unsure])])).status).toBe(3);
  });

  it('computes an analysis once, and again after an edit', async () => {
    const seen = [];
    const opcode = { name: 'opcode', compute: (func) => seen.push(func.blocks[0].first.opcode) };
    const ask = pass('ask', (_, context) => context.analysis(opcode), { analyses: [opcode] });
    await run('ask,ask,edit,ask', [source('p', [ask, edit])]);
    expect(seen).toEqual(['add', 'sub']);
  });

  it("prefers the file's chip to the flag's, and says so", async () => {
    const ask = pass('ask', (_, context) => context.count(context.capability(lanes)));
    const { passes, diagnostics } = await run('ask', [source('p', [ask])], {
      target: { cpu: 'small' },
    });
    expect(passes[0].statistics).toEqual({ big: 1 });
    expect(diagnostics[0].message).toBe('the file is for big, so --mcpu=small is ignored');
  });

  it.each([
    ['', 'the file is empty'],
    [Buffer.from([1, 0, 2]), 'binary data'],
    [Buffer.from(kernel, 'utf16le'), 'lacks a byte-order mark'],
    [Buffer.from([...`\uFEFF${kernel}`].join('\0') + '\0', 'utf16le'), 'UTF-32'],
    ['hello', "neither the file's name nor its content"],
  ])('refuses the input %j', async (content, message) => {
    expect(await failureOf('', [], { input: { name: 'notes', content } })).toContain(message);
  });

  it("tells a format from the content where the name doesn't", async () => {
    expect((await run('', [], { input: { name: '-', content: kernel } })).format).toBe('llvm');
  });

  it('refuses a pass for a level that the target cannot reach', async () => {
    const low = pass('low', () => {}, { levels: ['machine'] });
    expect(await failureOf('low', [source('p', [low])])).toContain("target 'toy' can't do that");
  });
});

describe('a faulty plugin', () => {
  const boom = () => {
    throw new TypeError('boom');
  };
  const faulty = (run, rest?) => source('faulty', [pass('x', run, rest)]);
  const finding = { severity: 'error', rule: 'r', message: 'm' };
  const reporting = (make) => ({
    ...faulty((func, context) => context.report(make(func))),
    verify: true,
  });
  const breakIr = (func) => func.erase(func.blocks[0].last);

  it.each([
    [
      'wrong version',
      { ...faulty(boom), manifest: { apiVersion: 9, passes: ['x'] } },
      'apiVersion 9',
    ],
    ['fails to load', { ...faulty(boom), load: async () => boom() }, 'failed to load: boom'],
    ['exports nothing', { ...faulty(boom), load: async () => undefined }, 'default export'],
    ['has no run', faulty(undefined), "no 'run' function"],
    ['names no level', faulty(boom, { levels: ['high'] }), 'one or more of the levels'],
    ['mistypes an option', faulty(boom, { options: { n: { type: 'number' } } }), "option 'n'"],
    ['misnames an option', faulty(boom, { options: { 'a b': { type: 'flag' } } }), "'a b'"],
    [
      'lists a pass as a check that is none',
      { ...faulty(boom), manifest: { apiVersion: 1, passes: ['x'], checks: ['x'] } },
      "lacks 'check: true'",
    ],
    ['reports a string', reporting(() => 'oops'), "'severity'"],
    ['misspells a severity', reporting(() => ({ severity: 'Error', rule: 'r' })), "'severity'"],
    ['reports no message', reporting(() => ({ ...finding, notes: ['why'] })), "'message'"],
    ['misplaces a finding', reporting((func) => ({ ...finding, location: func })), "'location'"],
    ['reports live data', reporting((func) => ({ ...finding, data: { func } })), 'plain objects'],
    ['throws', faulty(boom), 'failed: boom'],
    ['is asynchronous', faulty(async () => {}), 'must be synchronous'],
    ['needs too much', faulty(boom, { capabilities: [defineCapability('lanes', 2)] }), 'version 2'],
    ['hides an analysis', faulty((_, context) => context.analysis({ name: 'a' })), 'does not list'],
    ['edits in a check', faulty(breakIr, { check: true }), 'must only read'],
    ['breaks the IR', { ...faulty(breakIr), verify: true }, 'left invalid code'],
  ])('is named when it %s, and harms no other run', async (_, plugin, message) => {
    const failure = await failureOf('x', [plugin]);
    expect(failure).toContain("'faulty'");
    expect(failure).toContain(message);
    expect((await run('edit', [plugin, source('p', [edit])])).status).toBe(0);
  });

  it('is named with its rival when two offer one pass, unless one outranks the other', async () => {
    const rivals = [source('one', [edit]), source('two', [edit])];
    expect(await failureOf('edit', rivals)).toContain("'one' and 'two' both offer 'edit'");
    const { passes } = await run('edit', [rivals[0], { ...rivals[1], priority: 1 }]);
    expect(passes[0].package).toBe('two');
  });

  it('is named when it inserts text that is no instruction', async () => {
    const garble = faulty((func) => func.insertBefore(func.blocks[0].first, 'nonsense'));
    const { status, diagnostics } = await run('x', [{ ...garble, verify: true }]);
    expect([status, diagnostics[0].notes.at(-1).message]).toEqual([
      2,
      "this stopped pass 'x' from 'faulty'",
    ]);
  });

  it('is named when its result is not plain data', async () => {
    const live = { ...faulty((func, context) => context.result([func])), verify: true };
    expect(await failureOf('x', [live], { wants: { results: true } })).toMatch(/'faulty'.*plain/);
  });

  it('may refuse its input in its own words', async () => {
    const refuse = faulty(() => {
      throw new GpucError('odd', 'too odd');
    });
    expect(await failureOf('x', [refuse])).toBe('too odd');
  });
});
