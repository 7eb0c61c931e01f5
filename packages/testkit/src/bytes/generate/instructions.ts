// Single instructions. They share a few registers, so that most programs have hazards and near misses.
import type { Writer } from './writer.js';

export interface Sized {
  readonly text: string;
  /** In bytes, for distances that are written as numbers. */
  readonly size: number;
}

export function dataRegister({ random }: Writer): number {
  return random.integer(4, 7);
}

export function vectorLoad({ chip }: Writer, register: string): string {
  if (chip.generation < 9) return `buffer_load_dword ${register}, off, s[0:3], 0`;
  return `global_load_${chip.generation < 11 ? 'dword' : 'b32'} ${register}, v[2:3], off`;
}

export function scalarLoad({ chip }: Writer, register: string, base: string, bytes = 0): string {
  const offset = chip.generation < 8 ? bytes / 4 : bytes;
  const width = register.includes(':') ? ['dwordx2', 'b64'] : ['dword', 'b32'];
  return `s_load_${width[chip.generation < 11 ? 0 : 1]} ${register}, ${base}, ${offset}`;
}

export function waitFor(
  { chip }: Writer,
  unit: 'load' | 'ds' | 'km',
  count: number | string,
): string {
  if (chip.generation >= 12) return `s_wait_${unit}cnt ${count}`;
  return `s_waitcnt ${unit === 'load' ? 'vm' : 'lgkm'}cnt(${count})`;
}

export function fullWait(writer: Writer): string[] {
  if (writer.chip.generation < 12) return ['s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)'];
  const others = writer.chip.graphics ? ['sample', 'bvh', 'exp'] : [];
  return ['s_wait_loadcnt_dscnt 0', ...[...others, 'km'].map((unit) => `s_wait_${unit}cnt 0`)];
}

export function wait(writer: Writer): Sized {
  const { random } = writer;
  const unit = random.pick(['load', 'load', 'load', 'ds', 'km'] as const);
  return { text: waitFor(writer, unit, random.pick([0, 0, 0, 1, 2])), size: 4 };
}

export function use(writer: Writer): Sized {
  const { random } = writer;
  const [a, b] = [dataRegister(writer), dataRegister(writer)];
  const result = random.integer(10, 40);
  return random.pick([
    { text: `v_mov_b32 v${result}, v${a}`, size: 4 },
    { text: `v_mov_b32 v${result}, v${a}`, size: 4 },
    { text: `v_add_f32 v${result}, v${a}, v${b}`, size: 4 },
    { text: `v_add_f32 v${result}, v${a}, 2.0`, size: 8 },
    { text: `v_mul_f32 v${result}, 0x40490fdb, v${a}`, size: 8 },
    { text: `v_mov_b32 v${a}, ${result}`, size: 4 },
    { text: `v_mov_b32 v${result}, s${random.integer(20, 21)}`, size: 4 },
  ]);
}

export function load(writer: Writer): Sized {
  const { random, chip } = writer;
  const { generation } = chip;
  const register = `v${dataRegister(writer)}`;
  if (random.chance(0.6))
    return { text: vectorLoad(writer, register), size: generation < 12 ? 8 : 12 };
  if (random.chance(0.6))
    return { text: `ds_${generation < 11 ? 'read' : 'load'}_b32 ${register}, v0`, size: 8 };
  const text = scalarLoad(writer, `s${random.integer(20, 21)}`, 's[0:1]');
  return { text, size: generation < 8 ? 4 : 8 };
}

function store(writer: Writer): Sized {
  const { generation } = writer.chip;
  const data = `v${dataRegister(writer)}`;
  if (writer.random.chance(0.4))
    return { text: `ds_${generation < 11 ? 'write' : 'store'}_b32 v0, ${data}`, size: 8 };
  if (generation < 9) return { text: `buffer_store_dword ${data}, off, s[0:3], 0`, size: 8 };
  const text = `global_store_${generation < 11 ? 'dword' : 'b32'} v[2:3], ${data}, off`;
  return { text, size: generation < 12 ? 8 : 12 };
}

/** A move whose size turns on its constant. */
export function constant(writer: Writer): Sized {
  const { random, chip } = writer;
  if (random.chance(0.15)) {
    // The assembler can't know yet that the value is small.
    const later = writer.name('later');
    writer.epilogue.push(`.set ${later}, ${random.integer(0, 99)}`);
    return { text: `s_mov_b32 s22, ${later}`, size: 8 };
  }
  const narrow: [string, number][] = [
    ['s_mov_b32 s22, 64', 4],
    ['s_mov_b32 s22, 65', 8],
    ['s_mov_b32 s22, -17', 8],
    ['s_mov_b32 s22, 0xfffffff0', 4],
    ['s_mov_b32 s22, 0.5', 4],
    ['s_mov_b32 s22, lit(1)', 8],
    ['s_mov_b64 s[22:23], -1', 4],
    ['s_mov_b64 s[22:23], 0x12345', 8],
    ['s_mov_b64 s[22:23], 0x3ff0000000000000', 4],
  ];
  const wide: [string, number][] = [
    ['s_mov_b64 s[22:23], lit64(1)', 12],
    ['s_mov_b64 s[22:23], 0x123456789', 12],
    ['s_mov_b64 s[22:23], lit(1)', 12],
  ];
  const [text, size] = random.pick(chip.translates && random.chance(0.6) ? wide : narrow);
  return { text, size };
}

const KINDS = [load, load, load, load, use, use, use, use, wait, wait, wait, wait, store, constant];

export function instruction(writer: Writer): Sized {
  return writer.random.pick(KINDS)(writer);
}

/** A few instructions, and the bytes that they take. */
export function run(writer: Writer, least: number): { lines: string[]; size: number } {
  const all = Array.from({ length: writer.random.integer(least, 3) }, () => instruction(writer));
  return { lines: all.map(({ text }) => text), size: all.reduce((sum, { size }) => sum + size, 0) };
}
