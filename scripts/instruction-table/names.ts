// The names that LLVM's disassembler gives to registers and to the values of immediates.
import type * as Packed from '../../packages/target-amdgpu/src/isa/table/packed.js';
import { mc } from './mc.js';
import { inRuns } from './pack.js';
import type { Seed } from './seeds.js';
import { bitsFrom, decode, withField } from './words.js';

/** What follows the first `skipped` words of an instruction's text, for each value of its low bits. */
function textsOf(
  seed: Seed | undefined,
  width: number,
  values: number[],
  skipped: number,
): string[] {
  if (seed === undefined) return [];
  return values.map((value) => {
    const isValid = decode(withField(seed.words, bitsFrom(0, width - 1), value)) !== undefined;
    return isValid ? mc.print().split(' ').slice(skipped).join(' ') : '';
  });
}

function seedOf(seeds: readonly Seed[], mnemonic: string): Seed | undefined {
  return seeds.find(({ text }) => text.startsWith(`${mnemonic} `));
}

/** Those that the sources of 32-bit and 64-bit moves can name. */
export function namedRegisters(seeds: readonly Seed[]): string[] {
  const texts = ['s_mov_b32', 's_mov_b64', 'v_mov_b32_e32'].flatMap((move) =>
    textsOf(seedOf(seeds, move), move.startsWith('v') ? 9 : 8, bitsFrom(0, 254), 2),
  );
  return [...new Set(texts)].filter((text) => /^(?!(s|ttmp)\d|lit)[a-z]\w*$/.test(text)).sort();
}

export function symbolsOf(seeds: readonly Seed[]): Packed.Table['symbols'] {
  const runs = (mnemonic: string, values: number[], skipped: number): Packed.Run[] =>
    inRuns(textsOf(seedOf(seeds, mnemonic), 16, values, skipped));
  const wholeRegisters = bitsFrom(0, 63).map((id) => 0xf800 | id);
  return {
    hardwareRegisters: runs('s_getreg_b32', wholeRegisters, 2),
    messages: runs('s_sendmsg', bitsFrom(0, 1023), 1),
    versions: runs('s_version', bitsFrom(0, 255), 1),
    indexModes: runs('s_set_gpr_idx_mode', bitsFrom(0, 15), 1),
  };
}
