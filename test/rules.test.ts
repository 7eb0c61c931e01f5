// Runs the examples of every built-in rule. `npx vitest run test/rules.test.ts -u` rewrites docs/rules.md.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createRegistry, ruleCatalog, runPipeline } from '@gpuc/ir';
import { describe, expect, it } from 'vitest';
import { ruleReference } from '../apps/cli/src/output/rules.js';

const packages = join(import.meta.dirname, '../packages');
const names = readdirSync(packages).filter((name) => /^(pass|target)-/.test(name));
const plugins = createRegistry(
  await Promise.all(
    names.map(async (name) => (await import(`${packages}/${name}/src/index.ts`)).default),
  ),
);
const catalog = await ruleCatalog(plugins);
const rules = [...catalog.rules.values()].sort((a, b) => (a.name < b.name ? -1 : 1));

/** What the checks, or the given passes, make of one of a rule's programs. */
function run({ name, level, example }, content, passes = plugins.names('checks').join()) {
  return runPipeline({
    plugins,
    passes,
    input: { name: `example${example.extension}`, content },
    target: { cpu: example.cpu },
    rules: level === 'off' ? { [name]: 'warning' } : {},
    skipOtherLevels: true,
    auditSuppressions: true,
    validate: true,
  });
}

const levelsOf = ({ diagnostics }, name) =>
  diagnostics.filter(({ rule }) => rule === name).map(({ severity }) => severity);

describe.each(rules.filter(({ example }) => example))('$name', (rule) => {
  const { name, level, example, mendedBy } = rule;

  it('is found in its faulty example, at its level', async () => {
    const result = await run(rule, example.faulty);
    expect(levelsOf(result, name)).toContain(level === 'off' ? 'warning' : level);
  });

  it('leaves its mended example clean', async () => {
    const result = await run(rule, example.mended);
    expect(levelsOf(result, name)).toEqual([]);
    expect(result.status, result.diagnostics[0]?.message).toBe(0);
  });

  it.runIf(mendedBy)('is mended by the pipeline that it names, unless it is off', async () => {
    const { output } = await run(rule, example.faulty, mendedBy);
    expect(output).not.toBe(example.faulty);
    expect(levelsOf(await run(rule, output), name)).toEqual([]);
    const input = { name: `example${example.extension}`, content: example.faulty };
    const target = { cpu: example.cpu };
    const off = await runPipeline({
      plugins,
      passes: mendedBy,
      input,
      target,
      rules: { [name]: 'off' },
    });
    expect(off.output).toBe(example.faulty);
  });
});

it('has rules for every built-in check', () => {
  expect(catalog.isComplete).toBe(true);
});

it('declares each rule that the source reports by name', () => {
  const folders = [
    ...readdirSync(packages).map((name) => `${packages}/${name}/src`),
    `${packages}/../apps/cli/src`,
  ];
  const texts = folders
    .filter((folder) => !folder.includes('/testkit/'))
    .flatMap((folder) =>
      readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`),
    )
    .filter((path) => path.endsWith('.ts'))
    .map((path) => readFileSync(path, 'utf8'));
  const reported = /(?:GpucError\(|\.incomplete\(|\.remark\(|\brule\(|\brule: )\s*'([a-z-]+)'/g;
  const used = new Set(
    texts.flatMap((text) => [...text.matchAll(reported)].map(([, name]) => name)),
  );
  expect(used).toContain('barrier-lds');
  expect([...used].filter((name) => !catalog.rules.has(name))).toEqual([]);
});

it('is the source of the rule reference', async () => {
  await expect(ruleReference(rules)).toMatchFileSnapshot('../docs/rules.md');
});
