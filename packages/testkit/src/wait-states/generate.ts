// Programs for gfx942 in which few registers meet many kinds of instruction.
import { NAME_MARK } from '../bytes/generate/writer.js';
import { createRandom, type Random } from '../random.js';

export interface WaitStateProgram {
  readonly text: string;
  readonly entry: string;
}

function instruction(random: Random): string {
  const v = (): string => `v${random.integer(0, 47)}`;
  const tuple = (width: number): string => {
    const first = 2 * random.integer(0, (48 - width) / 2);
    return `v[${first}:${first + width - 1}]`;
  };
  const s = (): string => `s${random.integer(0, 3)}`;
  const mfma = (shape: string, width: number): string => {
    const first = width * random.integer(0, 48 / width - 1);
    const result = `v[${first}:${first + width - 1}]`;
    const sum = random.pick([result, '0']);
    return `v_mfma_f32_${shape}_f16 ${result}, ${tuple(2)}, ${tuple(2)}, ${sum}`;
  };
  return random.pick([
    (): string => `v_add_f32_e32 ${v()}, ${random.chance(0.3) ? s() : v()}, ${v()}`,
    (): string => `v_mov_b32_e32 ${v()}, ${v()}`,
    (): string => `v_exp_f32_e32 ${v()}, ${v()}`,
    (): string => `v_mov_b32_dpp ${v()}, ${v()} row_shr:1`,
    (): string => `v_readfirstlane_b32 ${s()}, ${v()}`,
    (): string => `global_store_dwordx4 ${v()}, ${tuple(4)}, s[0:1]`,
    (): string => `global_store_dword ${v()}, ${v()}, s[2:3]`,
    (): string => (random.chance(0.7) ? mfma('16x16x16', 4) : mfma('32x32x8', 16)),
    (): string => `s_nop ${random.integer(0, 15)}`,
    (): string => `s_nop ${random.integer(0, 3)}`,
    (): string => `s_mov_b32 s9, 0`,
  ])();
}

/** Its branches go forwards and backwards, and it uses a macro in several places. */
export function generateWaitStateProgram(seed: number): WaitStateProgram {
  const random = createRandom(seed);
  const some = (most: number): string[] =>
    Array.from({ length: random.integer(1, most) }, () => instruction(random));
  const [entry, macro] = [`${NAME_MARK}kernel`, `${NAME_MARK}step`];
  const blocks = random.integer(1, 5);
  const label = (index: number): string => `${NAME_MARK}block${index}`;
  const lines = ['.text', `.macro ${macro}`, ...some(2), '.endm', `${entry}:`];
  for (let index = 0; index < blocks; index++) {
    lines.push(`${label(index)}:`, ...some(4));
    if (random.chance(0.3)) lines.push(macro);
    if (random.chance(0.6)) lines.push(`s_cbranch_scc1 ${label(random.integer(0, blocks))}`);
  }
  return { text: `${[...lines, `${label(blocks)}:`, 's_endpgm'].join('\n')}\n`, entry };
}
