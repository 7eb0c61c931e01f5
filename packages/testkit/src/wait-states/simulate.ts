/**
 * Runs assembled gfx942 code forwards along every path, with a clock for each register and each
 * way of using it: the wait states that are left until that use is safe.
 */
import { assembleAll } from '../bytes/simulate/assemble.js';
import { decodeWord, FIRST_VGPR, type Word } from './decode.js';
import type { WaitStateProgram } from './generate.js';

/** By use and register, as in `store 260`. */
type Clocks = ReadonlyMap<string, number>;

const isVector = (register: number): boolean => register >= FIRST_VGPR;

function usesOf({ kind, reads, writes, held, value }: Word): string[] {
  const as = (use: string, registers: readonly number[]): string[] =>
    registers.map((register) => `${use} ${register}`);
  if (kind !== 'mfma') return [...as(kind, reads), ...as('overwrite', writes)];
  return [...as(kind, reads), ...as(`sum of ${value} passes`, held)];
}

function clocksStartedBy({ kind, writes, held, value }: Word): [string, number][] {
  const clocks = (uses: Record<string, number>, registers: readonly number[]): [string, number][] =>
    registers.flatMap((register) =>
      Object.entries(uses).map(([use, left]): [string, number] => [`${use} ${register}`, left]),
    );
  if (kind === 'store') return clocks({ overwrite: 2 }, held);
  if (kind === 'mfma') {
    const done = value + 3;
    const uses = ['alu', 'trans', 'dpp', 'lane', 'store', 'mfma', 'overwrite'];
    // Tuples are aligned to their width, so a sum of the same passes is the same registers.
    const otherSum = `sum of ${value === 4 ? 8 : 4} passes`;
    return [
      ...clocks(
        { ...Object.fromEntries(uses.map((use) => [use, done])), [otherSum]: value + 1 },
        writes,
      ),
      ...clocks({ overwrite: value - 1 }, held),
    ];
  }
  const forMatrix = { mfma: 2, 'sum of 4 passes': 2, 'sum of 8 passes': 2 };
  return [
    ...clocks(
      { ...forMatrix, dpp: 2, lane: 1, alu: kind === 'trans' ? 1 : 0 },
      writes.filter(isVector),
    ),
    ...clocks(
      { store: 5, alu: 2 },
      writes.filter((register) => !isVector(register)),
    ),
  ];
}

function after(word: Word, clocks: Clocks): Clocks {
  const passed = word.kind === 'nop' ? word.value : 1;
  const next = new Map<string, number>();
  for (const [use, left] of clocks) if (left > passed) next.set(use, left - passed);
  for (const [use, left] of clocksStartedBy(word)) {
    if (left > (next.get(use) ?? 0)) next.set(use, left);
  }
  return next;
}

/** The offsets of the instructions that use a register too soon on some path. */
function run(memory: Buffer, entry: number): number[] {
  const early = new Set<number>();
  const seen = new Set<string>();
  const pending: [number, Clocks][] = [[entry, new Map()]];
  for (const [address, clocks] of pending) {
    const state = `${address} ${[...clocks].sort().join()}`;
    if (seen.has(state)) continue;
    seen.add(state);
    const high = address + 8 <= memory.length ? memory.readUInt32LE(address + 4) : 0;
    const word = decodeWord(memory.readUInt32LE(address), high);
    if (usesOf(word).some((use) => clocks.has(use))) early.add(address - entry);
    if (word.kind === 'end') continue;
    const next = after(word, clocks);
    pending.push([address + word.size, next]);
    if (word.kind === 'branch') pending.push([address + word.size + word.value, next]);
  }
  return [...early];
}

/** For each program, the byte offsets of the instructions that come too soon. */
export function simulateWaitStates(
  programs: readonly WaitStateProgram[],
  llvmMc: string,
): number[][] {
  return assembleAll(programs, 'gfx942', llvmMc).map((assembled) => {
    if ('error' in assembled) throw new Error(assembled.error);
    return run(assembled.image.memory, assembled.entry);
  });
}
