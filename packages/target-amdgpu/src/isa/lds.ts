/** Which bytes of LDS an opcode touches, and how the banks serve it. */
import type { LdsBanking } from '@gpuc/ir';
import type { Chip } from './chips.js';
import type { OpcodeInfo } from './opcodes/index.js';

export const MOST_WORK_ITEMS = 1024;
/** Where all three work-item ids are in v0, each has this many bits. */
export const PACKED_ID_BITS = 10;

export interface DsShape {
  /** The bytes at each address. */
  readonly size: number;
  /** For an opcode with two addresses, the bytes that one step of an offset stands for. */
  readonly pairStride: number | undefined;
  /** Its address is m0 plus four times the lane. */
  readonly addsLane: boolean;
  /** It stores the upper half of its register. */
  readonly storesHighHalf: boolean;
}

/** Undefined if its address is not simply a register plus an offset, or its size is not known. */
export function dsShapeOf({ name }: OpcodeInfo): DsShape | undefined {
  if (/src2|bvh|append|consume|condxchg|barrier|param|direct|ordered/.test(name)) return undefined;
  // A transposing read names its size first before gfx12, and last since.
  const bits = /^ds_read_b(\d+)_tr/.exec(name) ?? /_b?[biuf](\d+)(_d16(_hi)?)?(_agpr)?$/.exec(name);
  if (bits === null) return undefined;
  const size = name.startsWith('ds_pk_') ? 4 : Number(bits[1]) / 8;
  const pair = /^ds_(?:read|write|wrxchg)2(st64)?_|_2addr_(stride64)?/.exec(name);
  return {
    size,
    pairStride: pair ? size * (pair.slice(1).some(Boolean) ? 64 : 1) : undefined,
    addsLane: name.includes('_addtid'),
    storesHighHalf: name.includes('_d16_hi'),
  };
}

export interface DmaShape {
  readonly size: number;
  /** The bytes from one lane's place to the next; undefined if a register holds each lane's address. */
  readonly laneStride: number | undefined;
  /** The bits of m0 that give the address. */
  readonly m0Mask: number;
}

/** Undefined for a DMA whose place in LDS is not followed, such as a tensor's. */
export function dmaShapeOf({ name, unit, async }: OpcodeInfo, chip: Chip): DmaShape | undefined {
  if (async) {
    const bits = /_to_lds_b(\d+)/.exec(name);
    return bits ? { size: Number(bits[1]) / 8, laneStride: undefined, m0Mask: 0 } : undefined;
  }
  const load = /_load_(?:lds_)?(?:[us](?:byte|short)|[iu](?:8|16)|b32|dword(?:x([34]))?)(_|$)/.exec(
    name,
  );
  if (load === null || unit === 'tensor') return undefined;
  // Even a byte fills a dword, and three dwords take the room of four.
  const dwords = Number(load.at(1) ?? 1);
  const m0Mask = unit !== 'buffer' ? 0x3fffc : chip.name === 'gfx950' ? 0x3ffff : 0xffff;
  return { size: 4 * dwords, laneStride: dwords === 1 ? 4 : 16, m0Mask };
}

export function packsWorkItemIds({ generation, alignsVectorTuples }: Chip): boolean {
  return generation >= 11 || alignsVectorTuples;
}

/** `signal` and `wait` are the halves of gfx12's barrier. Undefined for an opcode that holds no wave. */
export function barrierPartOf({ name }: OpcodeInfo): 'whole' | 'signal' | 'wait' | undefined {
  if (name === 's_barrier') return 'whole';
  if (name.startsWith('s_barrier_signal')) return 'signal';
  return name === 's_barrier_wait' ? 'wait' : undefined;
}

function runsOf(length: number): number[][] {
  return Array.from({ length: 64 / length }, (_, run) =>
    Array.from({ length }, (_, lane) => run * length + lane),
  );
}

/** Phases given as the first lanes of groups of four, within each half of a wave of 64. */
function quads(...phases: number[][]): number[][] {
  return [0, 32].flatMap((half) =>
    phases.map((firsts) =>
      firsts.flatMap((first) => [0, 1, 2, 3].map((lane) => half + first + lane)),
    ),
  );
}

const SCATTERED_8 = quads([0, 20], [4, 16], [8, 28], [12, 24]);
const SCATTERED_16 = quads([0, 12, 20, 24], [4, 8, 16, 28]);
const on = (banks: number, phases: number[][]): LdsBanking => ({ banks, phases });
const RDNA_READS = { 'read 4': on(32, runsOf(32)), 'read 8': on(32, runsOf(16)) };

/** Only what has been measured and published, by chip and wave size, then by kind and bytes. */
const BANKING: Readonly<Partial<Record<string, Readonly<Partial<Record<string, LdsBanking>>>>>> = {
  'gfx90a 64': { 'read 4': on(32, runsOf(32)) },
  'gfx942 64': {
    'read 2': on(32, runsOf(32)),
    'read 4': on(32, runsOf(32)),
    'read 8': on(32, runsOf(16)),
    'read 16': on(32, SCATTERED_8),
    'read pair 8': on(32, runsOf(16)),
    'write 4': on(32, runsOf(32)),
    'write 16': on(32, runsOf(8)),
  },
  'gfx950 64': {
    'read 8': on(64, runsOf(32)),
    'read 12': on(32, SCATTERED_8),
    'read 16': on(64, SCATTERED_16),
    'write 8': on(32, runsOf(16)),
  },
  'gfx1100 32': { ...RDNA_READS, 'read 16': on(32, SCATTERED_8) },
  'gfx1201 32': { ...RDNA_READS, 'read 16': on(32, runsOf(8)) },
};

export function bankingOf(
  { operation, crossLane }: OpcodeInfo,
  { size, pairStride }: DsShape,
  chip: Chip,
  waveSize: number,
): LdsBanking | undefined {
  if (crossLane || operation === 'atomic') return undefined;
  const kind = `${operation === 'load' ? 'read' : 'write'}${pairStride ? ' pair' : ''}`;
  const banking = BANKING[`${chip.name} ${waveSize}`]?.[`${kind} ${size}`];
  return (
    banking && on(banking.banks, banking.phases.filter(([lane]) => lane < waveSize) as number[][])
  );
}
