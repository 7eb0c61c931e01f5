import { createRequire } from 'node:module';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import { expect, it } from 'vitest';
import { AT_BARRIER, check, FAULTY, MENDED } from './kernels.js';
import { PROGRAM, sandbox, TOYS } from './support.js';

const schema = createRequire(import.meta.url)(
  '@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json',
);
const ajv = new Ajv({ strict: false, validateSchema: false, unicodeRegExp: false });
const fitsSchema = addFormats(ajv).compile({ ...schema, id: undefined });
const CHIP = '--mcpu=gfx942';

function sarif(box, args) {
  const log = JSON.parse(box.gpuc(['check', '--format=sarif', CHIP, ...args]).stdout);
  fitsSchema(log);
  expect(fitsSchema.errors).toBeNull();
  return log.runs[0];
}

function applyFix(text, { artifactChanges: [{ replacements }] }) {
  const lines = text.split(/(?<=\n)/);
  const offset = (line, column) => lines.slice(0, line - 1).join('').length + column - 1;
  return replacements.reduceRight((result, { deletedRegion: at, insertedContent }) => {
    const [start, end] = [offset(at.startLine, at.startColumn), offset(at.endLine, at.endColumn)];
    return result.slice(0, start) + insertedContent.text + result.slice(end);
  }, text);
}

it('writes SARIF that fits its schema, and describes every rule, declared or not', () => {
  const box = sandbox({
    'a b.s': FAULTY,
    'bad.s': '.macro m\n',
    'k.ll': PROGRAM.replace('add', 'udiv'),
    'unknown.s': 'k:\n.long 0xffffffff\ns_endpgm\n',
  });
  const { tool, results, invocations } = sarif(box, [...TOYS, '.']);
  expect(fitsSchema({ version: '2.1.0', runs: [{ tool, results: [{}] }] })).toBe(false);
  expect(results.map(({ ruleIndex }) => tool.driver.rules[ruleIndex].id)).toEqual(
    results.map(({ ruleId }) => ruleId),
  );
  expect(tool.driver.rules.length).toBeGreaterThanOrEqual(3);
  const text = { text: expect.stringMatching(/\w \w/) };
  for (const rule of tool.driver.rules) {
    expect(rule).toMatchObject({ shortDescription: text, fullDescription: text, help: text });
  }
  expect(invocations[0].toolExecutionNotifications).toHaveLength(1);
});

it("gives each finding a fix that mends it alone, and the baseline's fingerprint", () => {
  const both = `; é\r\n${(FAULTY.replace('  s_endpgm\n', '') + AT_BARRIER.slice(3)).replaceAll('\n', '\r\n')}`;
  const box = sandbox({ 'k.s': both });
  const { results } = sarif(box, ['k.s']);
  check(box, [CHIP, '--baseline=known.json', '--update-baseline', 'k.s']);
  expect(results.map(({ partialFingerprints }) => partialFingerprints['gpuc/v1']).sort()).toEqual(
    JSON.parse(box.read('known.json'))
      .findings.map(({ fingerprint }) => fingerprint)
      .sort(),
  );
  expect(results.map(({ fixes }) => applyFix(both, fixes[0]))).toEqual([
    both.replace('  v_add', '  s_waitcnt vmcnt(0)\r\n$&'),
    both.replace('  s_barrier', '  s_waitcnt lgkmcnt(0)\r\n$&'),
  ]);
});

it("writes GitHub's annotations, in which a file's name and text stay text", () => {
  const box = sandbox({ 'a,b%:\n::error::.s': FAULTY, 'clean.s': MENDED });
  const { status, stdout } = box.gpuc(['check', '--format=github', CHIP, '.']);
  expect(status).toBe(1);
  expect(stdout).toMatch(
    /^::error file=a%2Cb%25%3A%0A%3A%3Aerror%3A%3A\.s,line=3,col=3,title=gpuc \(missing-wait\)::.*v2 is read.*the load starts here\n$/,
  );
});
