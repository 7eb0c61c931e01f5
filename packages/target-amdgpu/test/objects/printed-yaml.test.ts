import { FAILSAFE_SCHEMA, load } from 'js-yaml';
import { expect, it } from 'vitest';
import { parsePrintedYaml } from '../../src/objects/printed-yaml.js';

const PRINTED = `
---
amdhsa.kernels:
  - .args:
      - .offset:         0
        .type_name:      'float4*'
      - .offset:         8
        .value_kind:     by_value
    .language:       OpenCL C
    .reqd_workgroup_size:
      - 64
      - 1
    .symbol:         k.kd

  - .args:           []
    .name:           other
amdhsa.target:   amdgcn-amd-amdhsa--gfx90a:xnack-
...

`;

const general = (text) => load(text, { schema: FAILSAFE_SCHEMA, json: true });

it.each(['\n', '\r\n'])('reads what LLVM prints, with line ends of %j', (end) => {
  expect(parsePrintedYaml(PRINTED.replaceAll('\n', end))).toEqual(general(PRINTED));
});

it('agrees with the general parser on each damaged copy that it takes', () => {
  let taken = 0;
  for (let at = 0; at < PRINTED.length; at++) {
    for (const text of ['', '  ', '-', '- ', ':', ': ', "'", ' #', '\n', '[']) {
      const copy = PRINTED.slice(0, at) + text + PRINTED.slice(at + 1);
      const document = parsePrintedYaml(copy);
      if (document === undefined) continue;
      taken++;
      expect(document, copy).toEqual(general(copy));
    }
  }
  expect(taken).toBeGreaterThan(300);
});
