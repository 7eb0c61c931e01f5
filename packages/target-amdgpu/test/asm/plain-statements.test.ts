import { expect, it } from 'vitest';
import { OperandParser } from '../../src/asm/syntax/operands.js';
import { Symbols } from '../../src/asm/syntax/symbols.js';

const OPERANDS =
  'v0 v8 v10 v010 v[8] v[010] v[8:9] v[010:011] v[9:8] v[8:] v[:8] v8.h s8 a8 a16 v vcc vcc_lo exec 0 8 010 -8 0x8 1.0 -1.0 -v8 |v8| -|v8| |v8 --v8 off';

it('takes the short way only to what the parser gives', () => {
  const newParser = () => new OperandParser(new Symbols(() => undefined), () => true);
  const parse = (parser, text) => {
    try {
      return parser.decode('v_op', text, 0);
    } catch {
      return 'refused';
    }
  };
  const words = OPERANDS.split(' ');
  const texts = words.flatMap((a) =>
    words.flatMap((b) => [', ', ' ', ','].map((between) => `v_op ${a}${between}${b}`)),
  );
  const warm = newParser();
  for (const text of texts) parse(warm, text);
  let taken = 0;
  for (const text of texts) {
    const short = () => warm.plain.decode('v_op', 1, `\t${text}\n`, 1, text.length + 1);
    if (short() === undefined) continue;
    taken++;
    expect(short(), text).toEqual(parse(newParser(), text));
    expect(short()).toBe(short());
  }
  expect(taken).toBeGreaterThan(200);
});
