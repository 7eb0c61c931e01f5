import { readFileSync } from 'node:fs';
import { runPipeline } from '@gpuc/ir';
import { describe, expect, it } from 'vitest';
import { plugins, rewrite } from '../packages/pass-resloop/test/support.js';
import { describeWith, runTool, tryTool } from '../test/support/llvm.js';
import differences from './differences/xe.json' with { type: 'json' };
import { publicFiles } from './support.js';

/** The verdicts that a test's CHECK lines state, each with a piece of its instruction's text. */
function expectedVerdicts(text) {
  const verdicts = [];
  let func = /^define .*@(\w+)/m.exec(text)[1];
  for (const [, line] of text.matchAll(/^; ?(?:CHECK|EQUIV)(?:-NEXT|-LABEL)?: *(.*)/gm)) {
    func = /(?:^define .*@|function: )(\w+)/.exec(line)?.[1] ?? func;
    const [, level, rest] = /^(uniform_\w+|random|U:|N:)(.*)/.exec(line) ?? [];
    if (level === undefined) continue;
    const piece = rest.replace(/\{\{.*?\}\}|\[\[.*?\]\]|\[ .*/g, '').trim();
    verdicts.push({ func, piece, isDivergent: level === 'random' || level === 'N:' });
  }
  return verdicts;
}

async function printedUniformity(content) {
  const input = { name: 'test.ll', content };
  const target = { triple: 'spir64' };
  const result = await runPipeline({ plugins, passes: 'print<uniformity>', input, target });
  expect(result.diagnostics).toEqual([]);
  const sections = result.passes[0].printed.split(/^(?=UniformityInfo)/m);
  return new Map(sections.map((section) => [/'(.*)'/.exec(section)[1], section]));
}

/** Only divergent arguments are printed; an instruction's piece may lack its name. */
function callsDivergent(printed, piece) {
  if (printed.includes('ALL VALUES UNIFORM')) return false;
  const lines = printed.split('\n');
  if (/^(i\d+|ptr) /.test(piece)) return lines.includes(`  DIVERGENT: ${piece}`);
  // IGC prints the alignments that a file leaves out.
  const stem = piece.replace(/, align \d+$/, '');
  return lines.find((line) => line.includes(stem)).includes('DIVERGENT:');
}

describe("IGC's WIAnalysis tests", () => {
  const files = publicFiles('igc/WIAnalysis', '.ll');

  it('have the verdicts that are compared', () => {
    const all = files.flatMap(({ path }) => expectedVerdicts(readFileSync(path, 'utf8')));
    expect(all.length).toBeGreaterThan(45);
    expect(files.map(({ title }) => title)).toEqual(
      expect.arrayContaining(Object.keys(differences)),
    );
  });

  it.each(files)('$title', async ({ path, title }) => {
    const text = readFileSync(path, 'utf8');
    const printed = await printedUniformity(text);
    const wrong = expectedVerdicts(text).filter(
      ({ func, piece, isDivergent }) => callsDivergent(printed.get(func), piece) !== isDivergent,
    );
    expect(wrong.map(({ func, piece }) => `${func}: ${piece}`)).toEqual(
      differences[title]?.values ?? [],
    );
  });
});

describeWith(['FileCheck-22', 'opt-14', 'opt-22'], "IGC's ResourceLoopUnroll tests", () => {
  it.each(publicFiles('igc/ResourceLoopUnroll', '.ll'))('$title', async ({ path }) => {
    const output = await rewrite(readFileSync(path, 'utf8'));
    runTool('opt-22', ['-passes=verify', '-disable-output'], output);
    const printed = runTool('opt-14', ['-S', '-passes=verify'], output).stdout;
    const { stderr, status } = tryTool('FileCheck-22', [path, '--check-prefix=CHECK-LL'], printed);
    expect({ stderr, status }).toEqual({ stderr: '', status: 0 });
    expect(await rewrite(output)).toBe(output);
  });

  it.each(publicFiles('igc/EmitVISAPass', '.ll'))('rewrites $title once', async ({ path }) => {
    const text = readFileSync(path, 'utf8');
    const output = await rewrite(text);
    expect(output).not.toBe(text);
    runTool('opt-22', ['-passes=verify', '-disable-output'], output);
    expect(await rewrite(output)).toBe(output);
  });
});
