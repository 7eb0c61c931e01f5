import { createRandom } from '@gpuc/testkit';
import { expect, it } from 'vitest';
import { inChunks } from '../src/files/edited-bytes.js';
import { sandbox } from './support.js';

const mir = (comment, wait) => `# ${comment}
---
name: f
machineFunctionInfo:
  isEntryFunction: true
body: |
  bb.0:
    $vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec ; ${comment}
${wait}    $vgpr3 = V_MOV_B32_e32 $vgpr2, implicit $exec
    S_ENDPGM 0
...
`;

it.each([
  ['ASCII', 'plain', (text) => Buffer.from(text)],
  ['ASCII, longer than a chunk', 'x'.repeat(300_000), (text) => Buffer.from(text)],
  ['CRLF', 'plain', (text) => Buffer.from(text.replaceAll('\n', '\r\n'))],
  ['Latin-1', 'größe', (text) => Buffer.from(text, 'latin1')],
  ['UTF-8', 'größe €', (text) => Buffer.from(text)],
  ['a byte-order mark', 'plain', (text) => Buffer.from(`\uFEFF${text}`)],
  ['UTF-16', 'größe', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
])('edits MIR in %s, to a file, to stdout and in place', (_, comment, encode) => {
  const box = sandbox({ 'k.mir': encode(mir(comment, '')) });
  const expected = encode(mir(comment, '    S_WAITCNT 3952\n')).toString('latin1');
  const run = (...flags) =>
    box.gpuc(['run', '--passes=waitcnt', '--mcpu=gfx900', 'k.mir', ...flags]);
  expect(run().bytes.toString('latin1')).toBe(expected);
  run('-o', 'out.mir');
  expect(box.bytes('out.mir').toString('latin1')).toBe(expected);
  run('--in-place');
  expect(box.bytes('k.mir').toString('latin1')).toBe(expected);
});

it('keeps every byte in order, whatever the sizes of the pieces', () => {
  const random = createRandom(1);
  for (let round = 0; round < 30; round++) {
    const pieces = Array.from({ length: random.integer(0, 9) }, (_, index) =>
      Buffer.alloc(random.pick([0, 1, 100_000, 2 ** 18 - 1, 2 ** 18, 2 ** 18 + 1]), index),
    );
    const written = Buffer.concat(Array.from(inChunks(pieces), (chunk) => Buffer.from(chunk)));
    expect(written.equals(Buffer.concat(pieces))).toBe(true);
  }
});
