import { createRandom, type Random } from '../random.js';

export interface LdsKernel {
  /** For gfx942, without a descriptor. */
  readonly text: string;
  readonly workItems: number;
}

const ADDRESSES = ['v1', 'v2', 'v3'];
const BUFFERS = [0, 0x800, 0x1000, 0x1800];

/**
 * A kernel with tiles in LDS, barriers and waits in random places, masks, swizzles, loops that
 * swap or rotate buffers, and code that only some waves run. Its arguments are s4 to s7: it ends
 * soon if they are small. It also branches on the lowest bit of the word that each wave loads first.
 */
export function generateLdsKernel(seed: number): LdsKernel {
  const random = createRandom(seed);
  const writer = new KernelWriter(random);
  return { workItems: random.pick([64, 96, 128, 128, 192]), text: writer.kernel() };
}

class KernelWriter {
  private readonly lines: string[] = [];
  private labels = 0;

  constructor(private readonly random: Random) {}

  kernel(): string {
    this.emit(
      'k:',
      'v_lshrrev_b32 v5, 6, v0',
      'v_readfirstlane_b32 s8, v5',
      'v_lshlrev_b32 v4, 2, v0',
    );
    this.emit('s_lshl_b32 s9, s8, 8', 'v_mov_b32 v8, v0', 'v_mov_b32 v9, v4');
    this.emit('global_load_dword v6, v4, s[0:1]', 's_waitcnt vmcnt(0)');
    this.emit('v_readfirstlane_b32 s11, v6', 's_and_b32 s11, s11, 1');
    for (const register of ADDRESSES) this.address(register);
    this.statements(0, this.random.integer(3, 7));
    return [...this.lines, 's_endpgm', ''].join('\n');
  }

  private emit(...lines: string[]): void {
    this.lines.push(...lines);
  }

  private statements(depth: number, count: number): void {
    const { random } = this;
    for (let made = 0; made < count; made++) {
      const choice = random.integer(0, depth < 2 ? 14 : 9);
      if (choice < 4) this.access();
      else if (choice < 7) this.synchronise();
      else if (choice < 8) this.address(random.pick(ADDRESSES));
      else if (choice < 10) this.step();
      else if (choice < 11) this.masked(depth);
      else if (choice < 12) this.branches(depth);
      else if (choice < 13) this.maskedLoop(depth);
      else this.loop(depth);
    }
  }

  private address(to: string): void {
    const { random } = this;
    const buffer = random.pick(BUFFERS);
    const shapes = [
      [`v_add_u32 ${to}, ${buffer}, v4`],
      [`v_xor_b32 ${to}, ${random.pick([4, 64, 256])}, v4`],
      [`v_sub_u32 ${to}, ${buffer + 0x7fc}, v4`],
      [`v_bfe_u32 ${to}, v0, ${random.integer(0, 2)}, 6`, `v_lshl_add_u32 ${to}, ${to}, 2, s9`],
      [`v_and_b32 ${to}, 63, v0`, `v_mad_u32_u24 ${to}, ${to}, ${random.pick([4, 8])}, s9`],
      ['s_lshl_b32 s10, s5, 8', `v_add_u32 ${to}, s10, v4`],
      ['s_and_b32 s10, s6, 1', 's_lshl_b32 s10, s10, 11', `v_or_b32 ${to}, s10, v4`],
      [
        'v_cmp_gt_u32 vcc, 40, v0',
        `v_cndmask_b32 ${to}, v4, v9, vcc`,
        `v_add_u32 ${to}, ${buffer}, ${to}`,
      ],
      ['global_load_dword v6, v4, s[0:1]', 's_waitcnt vmcnt(0)', `v_and_b32 ${to}, 0x3fc, v6`],
      ['v_readlane_b32 s10, v4, 3', `v_add3_u32 ${to}, v4, s10, 4`],
      [`v_readfirstlane_b32 s10, ${random.pick(ADDRESSES)}`, `v_add_u32 ${to}, s10, v4`],
      ['s_lshl_b32 s10, s11, 11', `v_add_u32 ${to}, s10, v4`],
      [
        's_mov_b32 s10, s9',
        `s_bitset${random.integer(0, 1)}_b32 s10, 8`,
        `v_add_u32 ${to}, s10, v4`,
      ],
      [
        `v_mul_lo_u16 ${to}, 0x5556, v0`,
        `v_lshrrev_b16 ${to}, 9, ${to}`,
        `v_sub_u16 ${to}, 0x100, ${to}`,
        `v_lshlrev_b32 ${to}, 2, ${to}`,
      ],
    ];
    this.emit(...random.pick(shapes));
  }

  /** Moves on to another buffer. */
  private step(): void {
    const { random } = this;
    const register = random.pick(ADDRESSES);
    const steps = [
      [`v_xor_b32 ${register}, 0x800, ${register}`, 's_xor_b32 s9, s9, 0x800'],
      [`v_add_u32 ${register}, 0x800, ${register}`, `v_and_b32 ${register}, 0x1fff, ${register}`],
      [`v_add_u32 ${register}, 0x400, ${register}`],
      ['v_mov_b32 v6, v1', 'v_mov_b32 v1, v2', 'v_mov_b32 v2, v6'],
      [
        's_add_u32 s9, s9, 0x800',
        's_cmp_lt_u32 s9, 0x1800',
        's_cselect_b32 s10, 0, 0x1800',
        's_sub_u32 s9, s9, s10',
      ],
      ['v_add_u32 v9, 0x400, v9', 'v_add_u32 v8, 1, v8'],
    ];
    this.emit(...random.pick(steps));
  }

  private access(): void {
    const { random } = this;
    const [address, offset] = [random.pick(ADDRESSES), random.pick(BUFFERS)];
    const accesses = [
      [`ds_read_b32 v10, ${address} offset:${offset}`],
      [`ds_read_u8 v10, ${address} offset:${offset + 1}`],
      [`ds_read2st64_b32 v[10:11], ${address} offset0:${random.integer(0, 8)} offset1:16`],
      [`ds_write_b32 ${address}, v8 offset:${offset}`],
      [`ds_write_b16 ${address}, v8 offset:${offset + random.pick([0, 2])}`],
      [`ds_write2_b32 ${address}, v8, v9 offset1:${random.pick([1, 255])}`],
      ['v_mov_b32 v7, 7', `ds_write_b32 ${address}, v7 offset:${offset}`],
      [`ds_add_u32 ${address}, v8 offset:${offset}`],
      [`s_add_u32 m0, s9, ${offset}`, 's_nop 0', 'buffer_load_dword v9, s[0:3], 0 offen lds'],
      [
        `s_add_u32 m0, s9, ${offset}`,
        's_nop 0',
        'buffer_load_dword v9, s[0:3], 0 offen offset:1024 lds',
      ],
    ];
    this.emit(...random.pick(accesses));
  }

  private synchronise(): void {
    const { random } = this;
    const count = (): number => random.pick([0, 0, 1, 2]);
    if (random.chance(0.7)) this.emit(`s_waitcnt vmcnt(${count()}) lgkmcnt(${count()})`);
    if (random.chance(0.8)) this.emit('s_barrier');
  }

  private masked(depth: number): void {
    const { random } = this;
    const [saved, end] = [`s[${20 + 2 * depth}:${21 + 2 * depth}]`, this.label()];
    const bound = random.pick(['16', '64', 's7', 'v6']);
    // The analysis does not follow this opcode.
    if (bound === 'v6') this.emit('v_ffbh_u32 v6, s8');
    this.emit(`v_cmp_${random.pick(['gt', 'le'])}_u32 vcc, ${bound}, v0`);
    this.emit(`s_and_saveexec_b64 ${saved}, vcc`);
    if (random.chance(0.6)) this.emit(`s_cbranch_execz ${end}`);
    this.statements(depth + 1, random.integer(1, 3));
    this.emit(`${end}:`);
    if (random.chance(0.3)) {
      this.emit(`s_andn2_b64 exec, ${saved}, exec`);
      this.statements(depth + 1, random.integer(1, 2));
    }
    this.emit(`s_or_b64 exec, exec, ${saved}`);
  }

  /** Lanes leave it one group after another. */
  private maskedLoop(depth: number): void {
    const { random } = this;
    const [saved, top] = [`s[${20 + 2 * depth}:${21 + 2 * depth}]`, this.label()];
    const counter = `v${12 + depth}`;
    this.emit(`s_mov_b64 ${saved}, exec`, `v_mov_b32 ${counter}, v0`, `${top}:`);
    this.statements(depth + 1, random.integer(1, 3));
    this.emit(`v_add_u32 ${counter}, 80, ${counter}`, `v_cmp_gt_u32 vcc, 200, ${counter}`);
    this.emit('s_and_b64 exec, exec, vcc', `s_cbranch_execnz ${top}`, `s_mov_b64 exec, ${saved}`);
  }

  /** On an argument, on the wave's number, on both, or on what the wave has loaded. */
  private branches(depth: number): void {
    const { random } = this;
    const [other, end] = [this.label(), this.label()];
    this.emit(
      `s_cmp_lt_u32 ${random.pick(['s8, 1', 's6, 2', 's8, s6', 's11, 1'])}`,
      `s_cbranch_scc0 ${other}`,
    );
    this.statements(depth + 1, random.integer(1, 3));
    this.emit(`s_branch ${end}`, `${other}:`);
    this.statements(depth + 1, random.integer(0, 3));
    this.emit(`${end}:`);
  }

  private loop(depth: number): void {
    const { random } = this;
    const [counter, top] = [`s${12 + depth}`, this.label()];
    this.emit(`s_mov_b32 ${counter}, 0`, `${top}:`);
    if (random.chance(0.3))
      this.emit(
        `s_and_b32 s10, ${counter}, 1`,
        `v_lshl_add_u32 ${random.pick(ADDRESSES)}, s10, 11, v4`,
      );
    this.statements(depth + 1, random.integer(2, 5));
    this.emit(
      `s_add_u32 ${counter}, ${counter}, 1`,
      `s_cmp_lt_u32 ${counter}, ${random.pick(['3', 's4', 's4', 's8', 's11'])}`,
    );
    this.emit(`s_cbranch_scc1 ${top}`);
  }

  private label(): string {
    return `.L${this.labels++}`;
  }
}
