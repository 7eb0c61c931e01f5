// The numbers of the few opcodes that generated programs and their repairs use.

/** Each row gives a name its number on gfx6-7, gfx8-9, gfx10, gfx11 and gfx12; -1 where it has none. */
type Rows = Readonly<Record<string, readonly number[]>>;

const everywhere = (number: number): number[] => new Array<number>(5).fill(number);
const onGfx12 = (number: number): number[] => [-1, -1, -1, -1, number];

const ROWS = {
  sop2: {
    add: everywhere(0),
    subtract: everywhere(1),
    'subtract-signed': everywhere(3),
    'add-carry': everywhere(4),
    and: [0x0e, 0x0c, 0x0e, 0x16, 0x16],
    xor: [0x12, 0x10, 0x12, 0x1a, 0x1a],
  },
  sop1: {
    move: [3, 0, 3, 0, 0],
    'move-pair': [4, 1, 4, 1, 1],
    'get-pc': [0x1f, 0x1c, 0x1f, 0x47, 0x47],
    'set-pc': [0x20, 0x1d, 0x20, 0x48, 0x48],
    'swap-pc': [0x21, 0x1e, 0x21, 0x49, 0x49],
    'add-pc': onGfx12(0x4b),
  },
  sopk: {
    move: everywhere(0),
    call: [-1, 0x15, 0x16, 0x14, 0x14],
    s_waitcnt_vscnt: [-1, -1, 0x17, 0x18, -1],
  },
  sopp: {
    nothing: everywhere(0),
    end: [1, 1, 1, 0x30, 0x30],
    branch: [2, 2, 2, 0x20, 0x20],
    'branch-if-clear': [4, 4, 4, 0x21, 0x21],
    'branch-if-set': [5, 5, 5, 0x22, 0x22],
    s_waitcnt: [0x0c, 0x0c, 0x0c, 9, -1],
    s_wait_loadcnt: onGfx12(0x40),
    s_wait_storecnt: onGfx12(0x41),
    s_wait_samplecnt: onGfx12(0x42),
    s_wait_bvhcnt: onGfx12(0x43),
    s_wait_expcnt: onGfx12(0x44),
    s_wait_xcnt: onGfx12(0x45),
    s_wait_dscnt: onGfx12(0x46),
    s_wait_kmcnt: onGfx12(0x47),
    s_wait_loadcnt_dscnt: onGfx12(0x48),
    s_wait_storecnt_dscnt: onGfx12(0x49),
  },
  ds: { load: everywhere(0x36), store: everywhere(0x0d) },
  memory: { load: [0x0c, 0x14, 0x0c, 0x14, 0x14], store: [0x1c, 0x1c, 0x1c, 0x1a, 0x1a] },
} as const satisfies Record<string, Rows>;

export function nameOf(
  encoding: keyof typeof ROWS,
  number: number,
  generation: number,
): string | undefined {
  const column = generation < 8 ? 0 : generation < 10 ? 1 : generation - 8;
  const rows: Rows = ROWS[encoding];
  return Object.keys(rows).find((name) => rows[name][column] === number);
}
