import { defineCapability, manifestOf, runPipeline } from '@gpuc/ir';
import { expect, it } from 'vitest';

const lanes = defineCapability('lanes', 1);
const banks = defineCapability('banks', 1);
const toy = {
  name: 'toy',
  summary: '',
  architectures: ['toy'],
  chips: [],
  recognises: () => false,
  configure: (spec) => ({ spec, capability: ({ name }) => (name === 'lanes' ? 8 : undefined) }),
};
const content =
  'target triple = "toy"\ndefine void @f() { ret void }\ndefine void @g() { ret void }';

function adding(added, rest = {}) {
  const plugin = { apiVersion: 1, capabilities: [{ target: 'toy', capability: banks, ...added }] };
  return { name: 'extra', manifest: manifestOf(plugin), load: async () => plugin, ...rest };
}

/** What a pass is told for each function, or why the run failed. */
async function answers(capability, extra) {
  const told = [];
  const run = (_, context) => void told.push(context.capability(capability));
  const own = { apiVersion: 1, targets: [toy], passes: [{ name: 'ask', levels: ['llvm'], run }] };
  const input = { name: 'k.ll', content };
  const { status, diagnostics } = await runPipeline({
    plugins: [own, extra],
    input,
    passes: 'ask',
  });
  return status === 0 ? told : diagnostics.at(-1).message;
}

it("makes an added capability once, from the target's own", async () => {
  let made = 0;
  const create = (subtarget) => subtarget.capability(lanes) * 4 + made++;
  expect(await answers(banks, adding({ create }))).toEqual([32, 32]);
});

it('adds nothing to another target or version, and replaces nothing', async () => {
  const create = () => 1;
  expect(await answers(banks, adding({ create, target: 'other' }))).toContain('does not offer');
  expect(await answers({ ...banks, version: 2 }, adding({ create }))).toContain('does not offer');
  expect(await answers(lanes, adding({ create, capability: lanes }))).toEqual([8, 8]);
});

it('blames a broken plugin, and only where its capability is asked for', async () => {
  const broken = adding({}, { load: () => Promise.reject(new Error('no such file')) });
  expect(await answers(lanes, broken)).toEqual([8, 8]);
  expect(await answers(banks, broken)).toBe("plugin 'extra' failed to load: no such file");
  expect(await answers(banks, adding({}))).toContain("a 'create' function");
  const create = () => JSON.parse('');
  expect(await answers(banks, adding({ create }))).toContain(
    "capability 'banks' from 'extra' failed",
  );
});
