// Macros, repetition and conditional assembly. Most decide whether a wait is assembled.
import { condition } from './control.js';
import { dataRegister, instruction, run, use, vectorLoad, wait, waitFor } from './instructions.js';
import type { Construct, Scope, Writer } from './writer.js';

interface Macro {
  readonly parameters: string;
  readonly body: readonly string[];
  readonly arguments: () => string;
}

const MACROS: readonly ((writer: Writer, scope: Scope) => Macro)[] = [
  (writer) => ({ parameters: '', body: run(writer, 1).lines, arguments: () => '' }),
  (writer) => ({
    parameters: 'careful=yes, reg=4',
    body: [
      `${writer.random.pick(['.ifnb \\careful', '.ifb \\careful', '.ifc \\careful,yes'])}`,
      wait(writer).text,
      '.endif',
      'v_mov_b32 v11, v[\\reg]',
    ],
    arguments: () =>
      writer.random.pick([
        '',
        '""',
        'no',
        'yes, 5',
        ', 6',
        '"", 7',
        'reg=5',
        'careful=',
        'no 2+3',
        '"yes" (1 + 4)',
      ]),
  }),
  (writer) => ({
    parameters: 'reg:req, count=0',
    body: [vectorLoad(writer, 'v\\reg'), waitFor(writer, 'load', '\\count'), use(writer).text],
    arguments: () =>
      `${dataRegister(writer)}${writer.random.pick(['', ', 1', ' 2', ', count=1', ','])}`,
  }),
  (writer) => ({
    parameters: 'prefix',
    body: [`\\prefix ${wait(writer).text}`, use(writer).text],
    arguments: () => writer.random.pick(['', '";"', '""', '"//"']),
  }),
  (writer) => ({
    parameters: 'first, rest:vararg',
    body: [vectorLoad(writer, '\\first'), '.ifb \\rest', '.exitm', '.endif', 'v_add_f32 \\rest'],
    arguments: () =>
      `v${dataRegister(writer)}${writer.random.pick(['', ', v12, v4, v5', ', v13, 1.0, v6'])}`,
  }),
  (writer) => ({
    parameters: 'statement',
    body: ['\\statement', instruction(writer).text],
    arguments: () => `"${instruction(writer).text}"`,
  }),
  (writer, scope) => {
    const [compare, branch] = condition(writer, scope);
    const end = `${writer.label()}_\\@`;
    const body = [compare, `${branch} ${end}`, ...run(writer, 1).lines, `${end}:`];
    return { parameters: '', body, arguments: () => '' };
  },
  (writer) => ({
    parameters: 'n',
    body: ['v_mov_b32 v1\\n\\()0, v\\n', ...writer.macroUses.slice(-1).map((inner) => inner())],
    arguments: () => `${dataRegister(writer)}`,
  }),
];

const macro: Construct = (writer, scope) => {
  const { random, macroUses } = writer;
  if (macroUses.length > 0 && random.chance(0.6)) return [random.pick(macroUses)()];
  const name = writer.name('macro');
  const made = random.pick(MACROS)(writer, scope);
  writer.prologue.push(`.macro ${name} ${made.parameters}`.trim(), ...made.body, '.endm');
  const write = (): string => `${name} ${made.arguments()}`.trim();
  macroUses.push(write);
  return [write()];
};

const repetition: Construct = (writer) => {
  const { random } = writer;
  const index = writer.name('index');
  const last = instruction(writer).text;
  return random.pick([
    [`.rept ${random.integer(0, 3)}`, ...run(writer, 1).lines, '.endr'],
    ['.irp reg, v4, v6', vectorLoad(writer, '\\reg'), last, '.endr'],
    ['.irpc digit, 457', 'v_mov_b32 v14, v\\digit', last, '.endr'],
    [
      ...[`.set ${index}, 0`, '.rept 3', waitFor(writer, 'load', `2-${index}`)],
      ...[`v_mov_b32 v15, v[4+${index}]`, `${index} = ${index} + 1`, '.endr'],
    ],
  ]);
};

/** A directive that opens a conditional, after whatever it needs defined. */
function opening(writer: Writer): string[] {
  const { random, chip } = writer;
  const relation = random.pick(['==', '!=', '>=', '<', '>']);
  const name = writer.name('option');
  const defined = random.pick(['.ifdef', '.ifndef']);
  switch (random.integer(0, 7)) {
    case 0:
      return [
        `.if .amdgcn.gfx_generation_number ${relation} ${chip.generation + random.integer(-1, 1)}`,
      ];
    case 1:
      return [`.if .amdgcn.gfx_generation_minor ${relation} ${random.pick([0, 1, 3, 4, 5])}`];
    case 2:
      return [`.if .amdgcn.gfx_generation_stepping ${relation} ${random.pick([0, 1, 2, 3, 10])}`];
    case 3:
      writer.epilogue.push(`.set ${name}, 1`);
      return [`${defined} ${name}`];
    case 4:
      return [`.set ${name}, ${writer.name('absent')}`, `${defined} ${name}`];
    case 5: {
      const others = [
        '.amdgcn.next_free_vgpr',
        '.option.machine_version_major',
        '.kernel.vgpr_count',
      ];
      return [`${defined} ${random.pick(['.amdgcn.gfx_generation_number', ...others])}`];
    }
    case 6:
      return [`${name}:`, `${defined} ${name}`];
    default: {
      // To the assembler, a true comparison is -1.
      const tests = [`.if ${name}`, `.ifeq ${name}`, `.ifgt ${name} == 1`, `.if ${name} & 1 + 1`];
      return [`${name} = ${random.integer(0, 2)}`, random.pick(tests)];
    }
  }
}

const conditional: Construct = (writer, scope) => {
  const { random } = writer;
  const arm = (): string[] => (random.chance(0.5) ? [wait(writer).text] : writer.block(scope));
  const lines = [...opening(writer), ...arm()];
  if (random.chance(0.2)) lines.push(`.elseif ${random.integer(0, 1)}`, ...arm());
  if (random.chance(0.4)) lines.push('.else', ...arm());
  return [...lines, '.endif'];
};

export const EXPANSIONS = [macro, macro, macro, repetition];
export const CONDITIONALS = [conditional];
