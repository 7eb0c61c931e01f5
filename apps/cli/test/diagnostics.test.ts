import { expect, it } from 'vitest';
import { renderDiagnostic } from '../src/output/diagnostics.js';
import { sarifLog } from '../src/output/sarif.js';
import { painter } from '../src/output/text.js';

const at = (line, column, sourceLine, file = 'my k.s') => ({ file, line, column, sourceLine });
const render = (diagnostic) => renderDiagnostic(diagnostic, painter(false));
const hazard = {
  severity: 'error',
  rule: 'early',
  message: 'too early',
  location: {
    ...at(9, 3, '\t use v1'),
    macroStack: [{ name: 'macro use', position: at(2, 1, 'v_add \\x', '/inc/m.inc') }],
  },
  notes: [{ message: 'loaded here', location: at(7, 1, 'load v1') }, { message: 'wait for it' }],
  path: [{ message: 'branch taken', location: at(8, 1, 'branch') }],
  data: { needed: 0 },
};

it('shows the source line, a caret, the macro stack, the notes and the path', () => {
  expect(render(hazard).split('\n')).toEqual([
    'my k.s:9:3: error: too early [early]',
    '\t use v1',
    '\t ^',
    '/inc/m.inc:2:1: note: in macro use',
    'v_add \\x',
    '^',
    'my k.s:7:1: note: loaded here',
    'load v1',
    '^',
    'my k.s:9:3: note: wait for it',
    'my k.s:8:1: note: path: branch taken',
    '',
  ]);
});

it('leaves out a path that passes only through places already shown', () => {
  const path = [hazard.notes[0], { message: 'used', location: hazard.location }];
  expect(render({ ...hazard, path })).not.toContain('path:');
});

it('cuts a long line around its caret, a long path to its ends, and control characters out', () => {
  const location = at(1, 5001, `${'a'.repeat(5000)}X\x1b[2J${'b'.repeat(5000)}`);
  const path = Array.from({ length: 1000 }, (_, step) => ({ message: `step ${step}` }));
  const lines = render({ ...hazard, location, notes: [], path }).split('\n');
  expect(lines[1].length).toBeLessThan(250);
  expect(lines[1][lines[2].indexOf('^')]).toBe('X');
  expect(lines[1]).not.toContain('\x1b');
  expect(lines.length).toBeLessThan(20);
  expect(lines.at(-2)).toContain('step 999');
});

it('writes findings as SARIF results with code flows, and failures as notifications', () => {
  const failure = { severity: 'error', rule: 'input', message: 'empty', location: at(0, 0) };
  const file = { name: 'my k.s', settings: { root: '.' } };
  const files = [{ file, diagnostics: [hazard, failure], failed: true }];
  const log = JSON.parse(JSON.stringify(sarifLog(files, new Map(), 2)));
  const [{ results, invocations, tool }] = log.runs;
  const artifactLocation = { uri: 'my%20k.s', uriBaseId: 'WORKINGDIR' };
  expect(log.version).toBe('2.1.0');
  expect(tool.driver.rules.map(({ id }) => id)).toEqual(['early']);
  expect(results).toMatchObject([
    {
      ruleId: 'early',
      ruleIndex: 0,
      level: 'error',
      locations: [
        { physicalLocation: { artifactLocation, region: { startLine: 9, startColumn: 3 } } },
      ],
      relatedLocations: [
        { id: 0, physicalLocation: { artifactLocation: { uri: 'file:///inc/m.inc' } } },
        { id: 1, message: { text: 'loaded here' } },
        { id: 2, message: { text: 'wait for it' } },
      ],
      codeFlows: [
        { threadFlows: [{ locations: [{ location: { message: { text: 'branch taken' } } }] }] },
      ],
      properties: { needed: 0 },
    },
  ]);
  expect(invocations[0].executionSuccessful).toBe(false);
  // SARIF counts lines from 1, so a whole file has no region.
  expect(invocations[0].toolExecutionNotifications[0].locations).toEqual([
    { physicalLocation: { artifactLocation } },
  ]);
});
