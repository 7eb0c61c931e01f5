// Code that is not laid out in the order in which it is written: sections, alignment, and data.
import { condition } from './control.js';
import { dataRegister, run, scalarLoad, waitFor } from './instructions.js';
import { FILL_REGISTER, type Construct, type Scope, type Writer } from './writer.js';

const NOP = '0xbf800000';

/** The directives that leave for another place for code, and come back. */
function detour(writer: Writer, { isHome }: Scope): [string, string] {
  const { random, section } = writer;
  // Subsections are laid out by number, whatever the order in which they are opened.
  const number = writer.fresh() + 1000 * random.integer(0, 3);
  const other = `.section ${random.pick(['.text.', '.'])}${writer.name('cold')},"ax",@progbits`;
  const stacked: [string, string][] = [
    [`.pushsection ${section}, ${number}`, '.popsection'],
    [`.pushsection ${section},"ax",@progbits,unique,${number}`, '.popsection'],
    [other.replace('.section', '.pushsection'), '.popsection'],
  ];
  if (!isHome) return random.pick(stacked);
  const home = section === '.text' ? '.text' : `.section ${section}`;
  return random.pick<[string, string]>([
    ...stacked,
    [`.subsection ${number}`, random.pick(['.subsection 0', '.previous'])],
    [other, random.pick([home, '.previous'])],
    [`.section ${section},"ax",@progbits,unique,${number}`, home],
    ...(section === '.text' ? [[`.text ${number}`, '.text'] as [string, string]] : []),
  ]);
}

/** Control runs on across it, unless a branch takes it there and back. */
const outOfLine: Construct = (writer, scope) => {
  const [leave, comeBack] = detour(writer, scope);
  const [cold, back] = [writer.label(), writer.label()];
  const body = [leave, `${cold}:`, ...writer.block({ ...scope, isHome: false })];
  if (writer.random.chance(0.3)) return [...body, 's_endpgm', comeBack];
  const [compare, branch] = condition(writer, scope);
  const rest = [...body, `s_branch ${back}`, comeBack, ...run(writer, 0).lines, `${back}:`];
  return [compare, `${branch} ${cold}`, ...rest];
};

const dataElsewhere: Construct = (writer, { isHome }) => {
  const data = [
    `${writer.name('data')}:`,
    writer.random.pick(['.long 1, 2', '.asciz "a;b"', '.zero 8']),
  ];
  return isHome && writer.random.chance(0.5)
    ? ['.section .rodata', ...data, '.previous']
    : ['.pushsection .data', ...data, '.popsection'];
};

const padding: Construct = ({ random }) => {
  const power = random.integer(2, 6);
  return [
    random.pick([
      `.p2align ${power}`,
      `.balign ${2 ** power}`,
      `.p2align ${power},,${4 * random.integer(1, 4)}`,
      `.p2alignl ${power}, ${NOP}`,
      `.fill ${random.integer(0, 3)}, 4, ${NOP}`,
    ]),
  ];
};

function moveWord(result: number, source: number): number {
  return (0x7e000300 | (result << 17) | source) >>> 0;
}

/** A wait for every vector load. */
function waitWord({ chip: { generation } }: Writer): number {
  return generation >= 12 ? 0xbfc00000 : generation === 11 ? 0xbf8903f7 : 0xbf8c0f70;
}

const hex = (word: number): string => `0x${word.toString(16)}`;

/** Instructions that are spelled as data. */
const words: Construct = (writer) => {
  const { random } = writer;
  const word = (): number =>
    random.chance(0.3) ? waitWord(writer) : moveWord(random.integer(10, 40), dataRegister(writer));
  const bytes = (of: number): number[] => [0, 8, 16, 24].map((shift) => (of >>> shift) & 255);
  const [a, b] = [word(), word()];
  return [
    random.pick([
      `.long ${hex(a)}`,
      `.long ${hex(a)}, ${hex(b)}`,
      `.quad ${hex(b)}${a.toString(16)}`,
      `.byte ${bytes(a).join(', ')}`,
      `.short ${a & 0xffff}, ${a >>> 16}`,
      `.fill 2, 4, ${hex(a)}`,
    ]),
  ];
};

const codeFill: Construct = (writer) => {
  const word = hex(moveWord(FILL_REGISTER, dataRegister(writer)));
  return [writer.random.pick([`.p2alignl 4, ${word}`, `.balignl 32, ${word}`])];
};

/** Loads a constant that stands in the code, by its distance from the program counter. */
const literalPool: Construct = (writer) => {
  const { random, chip } = writer;
  const { lines, size } = run(writer, 1);
  const end = writer.label();
  const loadSize = chip.generation < 8 ? 4 : 8;
  const addsFirst = random.chance(0.5);
  const distance = (addsFirst ? 8 : 0) + loadSize + size + 4;
  const sum = addsFirst ? [`s_add_u32 s4, s4, ${distance}`, 's_addc_u32 s5, s5, 0'] : [];
  return [
    's_getpc_b64 s[4:5]',
    ...sum,
    scalarLoad(writer, 's24', 's[4:5]', addsFirst ? 0 : distance),
    ...lines,
    `s_branch ${end}`,
    `.long ${random.integer(1, 99999)}`,
    `${end}:`,
    waitFor(writer, 'km', 0),
  ];
};

export const SECTIONS = [outOfLine, outOfLine, outOfLine, dataElsewhere];
export const PADDING = [padding];
export const DATA_IN_CODE = [words, words, words, outOfLine, codeFill, literalPool];
