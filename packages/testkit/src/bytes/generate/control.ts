// Branches, loops, computed jumps and calls. s[4:5] holds addresses, s9 a flag, s13 a distance.
import { dataRegister, run, scalarLoad, vectorLoad, waitFor } from './instructions.js';
import { INPUTS, type Construct, type Scope, type Writer } from './writer.js';

const JUMP = 's_setpc_b64 s[4:5]';
const GET_PC = 's_getpc_b64 s[4:5]';
const FIRST_COUNTER = 40;
/** Constructs nest no deeper, so each level of subroutines needs this many loop counters. */
const COUNTERS_PER_LEVEL = 5;

function test({ random }: Writer, { level }: Scope): string {
  const register = `s${random.chance(level > 0 ? 0.7 : 0.3) ? 9 : random.pick(INPUTS)}`;
  const relation = random.pick(['eq', 'eq', 'lg', 'lt', 'ge', 'gt', 'le']);
  const compare = `s_cmp_${relation}_${random.pick(['u32', 'i32'])}`;
  return random.pick([
    `${compare} ${register}, ${random.integer(0, 1)}`,
    `${compare} ${register}, ${random.integer(0, 2)}`,
    `${compare} ${random.integer(0, 2)}, ${register}`,
    `${compare} ${register}, s${random.pick(INPUTS)}`,
    `s_bitcmp${random.integer(0, 1)}_b32 ${register}, ${random.integer(0, 1)}`,
    `s_and_b32 s22, ${register}, ${random.integer(1, 3)}`,
  ]);
}

/** A test, and the opcode of a branch on it. */
export function condition(writer: Writer, scope: Scope): [string, string] {
  return [test(writer, scope), `s_cbranch_scc${writer.random.integer(0, 1)}`];
}

function setFlag({ random }: Writer): string {
  return random.pick([
    's_mov_b32 s9, 0',
    's_mov_b32 s9, 0',
    's_mov_b32 s9, 1',
    's_movk_i32 s9, 1',
    `s_mov_b32 s9, s${random.pick(INPUTS)}`,
    's_xor_b32 s9, s9, 1',
    's_add_u32 s9, s9, 1',
    's_sub_i32 s9, s9, 1',
  ]);
}

/** A label ahead: how a branch names it, and the line that defines it. */
function labelAhead(writer: Writer): [string, string] {
  const { random } = writer;
  if (random.chance(0.15)) {
    const number = writer.fresh();
    return [`${number}f`, `${number}:`];
  }
  const name = writer.label();
  return [name, random.chance(0.1) ? `${name} = .` : `${name}:`];
}

export const skip: Construct = (writer, scope) => {
  const [compare, branch] = condition(writer, scope);
  const [end, endLine] = labelAhead(writer);
  if (writer.random.chance(0.6))
    return [compare, `${branch} ${end}`, ...writer.block(scope), endLine];
  const [other, otherLine] = labelAhead(writer);
  const first = [compare, `${branch} ${other}`, ...writer.block(scope), `s_branch ${end}`];
  return [...first, otherLine, ...writer.block(scope), endLine];
};

/** A load and its wait under one test, which the code between them may or may not disturb. */
const correlated: Construct = (writer, scope) => {
  const { random } = writer;
  const [compare, branch] = condition(writer, scope);
  const guarded = (line: string, opcode: string): string[] => {
    const end = writer.label();
    return [compare, `${opcode} ${end}`, line, `${end}:`];
  };
  const register = `v${dataRegister(writer)}`;
  const again = random.chance(0.7) ? branch : condition(writer, scope)[1];
  return [
    ...guarded(vectorLoad(writer, register), branch),
    ...(random.chance(0.3) ? [setFlag(writer)] : writer.block(scope, random.integer(0, 1))),
    ...guarded(waitFor(writer, 'load', 0), again),
    `v_mov_b32 v10, ${register}`,
  ];
};

const loop: Construct = (writer, scope) => {
  const { random } = writer;
  const counter = `s${FIRST_COUNTER + scope.level * COUNTERS_PER_LEVEL + scope.depth}`;
  const [head, end] = [writer.label(), writer.label()];
  const trips = random.pick(['2', '3', `s${random.pick(INPUTS)}`]);
  const start = [`s_mov_b32 ${counter}, 0`, `${head}:`, ...writer.block(scope)];
  const count = [`s_add_u32 ${counter}, ${counter}, 1`, `s_cmp_lt_u32 ${counter}, ${trips}`];
  if (random.chance(0.7)) return [...start, ...count, `s_cbranch_scc1 ${head}`];
  return [...start, ...count, `s_cbranch_scc0 ${end}`, ...addressOf(writer, head), JUMP, `${end}:`];
};

export function relocatedAddress(label: string, addend = 0, between: string[] = []): string[] {
  const way = addend + 4 * between.length;
  const signed = (value: number): string => (value < 0 ? `${value}` : `+${value}`);
  return [
    GET_PC,
    ...between,
    `s_add_u32 s4, s4, ${label}@rel32@lo${signed(4 + way)}`,
    `s_addc_u32 s5, s5, ${label}@rel32@hi${signed(12 + way)}`,
  ];
}

/** Puts the address of a label of the same section, plus some bytes, in s[4:5]. */
function addressOf(writer: Writer, label: string, addend = 0): string[] {
  const { random } = writer;
  if (random.chance(0.6))
    return relocatedAddress(label, addend, random.pick([[], [], ['s_nop 0']]));
  const here = writer.label();
  const distance = addend === 0 ? `(${label}-${here})` : `(${label}-${here}+(${addend}))`;
  return [
    GET_PC,
    `${here}:`,
    `s_add_u32 s4, s4, ${distance}&4294967295`,
    `s_addc_u32 s5, s5, ${distance}>>32`,
  ];
}

/** Code that a test may pass over. Without the test it is dead. */
function maybe(writer: Writer, scope: Scope, jump: string[]): string[] {
  if (writer.random.chance(0.3)) return jump;
  const [compare, branch] = condition(writer, scope);
  const end = writer.label();
  return [compare, `${branch} ${end}`, ...jump, `${end}:`];
}

/** It lands at its label, or some instructions before or after it. */
const computedJump: Construct = (writer, scope) => {
  const label = writer.label();
  const [before, after] = [run(writer, 0), run(writer, 0)];
  const addend = writer.random.pick([0, 0, after.size, after.size, -before.size]);
  const jump = maybe(writer, scope, [...addressOf(writer, label, addend), JUMP]);
  return [...jump, ...writer.block(scope, 1), ...before.lines, `${label}:`, ...after.lines];
};

const countedJump: Construct = (writer, scope) => {
  const { random, chip } = writer;
  const { lines, size } = run(writer, 1);
  const [compare, branch] = condition(writer, scope);
  const carry = 's_addc_u32 s5, s5, 0';
  const forms = [
    [compare, `${branch} ${size / 4}`],
    [compare, `${branch} ${size / 4}`],
    [`s_branch ${size / 4}`],
    [GET_PC, `s_add_u32 s4, s4, ${12 + size}`, carry, JUMP],
    [`s_mov_b32 s13, ${12 + size}`, GET_PC, 's_add_u32 s4, s4, s13', carry, JUMP],
    ...(chip.translates ? [[`s_add_pc_i64 ${size}`]] : []),
  ];
  return [...random.pick(forms), ...lines];
};

/** Goes by an input, through addresses that stand in another section. */
const tableJump: Construct = (writer, scope) => {
  const [table, end] = [writer.name('table'), writer.label()];
  const cases = [writer.label(), writer.label(), writer.label()];
  return [
    ...[
      '.pushsection .rodata',
      '.p2align 3',
      `${table}:`,
      `.quad ${cases.join(', ')}`,
      '.popsection',
    ],
    ...relocatedAddress(table, 8 * writer.random.integer(0, 2)),
    ...[scalarLoad(writer, 's[4:5]', 's[4:5]'), waitFor(writer, 'km', 0), JUMP],
    ...cases.flatMap((name) => [`${name}:`, ...writer.block(scope, 1), `s_branch ${end}`]),
    `${end}:`,
  ];
};

export const call: Construct = (writer, scope) => {
  const { random, chip } = writer;
  const callees = writer.subroutines.filter(({ level }) => level > scope.level);
  if (callees.length === 0) return [setFlag(writer)];
  const { name, link } = random.pick(callees);
  const swap = `s_swappc_b64 ${link}, s[4:5]`;
  const flag = random.chance(0.8) ? [setFlag(writer)] : [];
  if (chip.generation >= 9 && random.chance(0.7)) return [...flag, `s_call_b64 ${link}, ${name}`];
  return [...flag, ...(scope.isHome ? addressOf(writer, name) : relocatedAddress(name)), swap];
};

const rarely =
  (construct: Construct): Construct =>
  (writer, scope) =>
    (writer.random.chance(0.1) ? construct : skip)(writer, scope);

export const BRANCHES = [skip, correlated, loop, (writer: Writer): string[] => [setFlag(writer)]];
export const JUMPS = [computedJump, computedJump, countedJump, countedJump, rarely(tableJump)];
