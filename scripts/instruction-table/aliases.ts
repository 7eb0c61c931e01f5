// LLVM lists its aliases nowhere, so this offers the assembler the names that might be one.
import { spawnSync } from 'node:child_process';
import { mc, opcodeNames, opcodes } from './mc.js';
import type { Seed } from './seeds.js';

const bare = (text: string): string =>
  text.replace(/\s.*/s, '').replace(/(_e64_dpp|_e32|_e64|_sdwa|_dpp)$/, '');
const stemOf = (name: string): string => name.replace(/_[a-z].*/, '').toLowerCase();

/** Names in AMD's manuals that are neither an opcode's name nor any chip's mnemonic. */
const OTHER_NAMES = `
  ds_subrev_u32 ds_subrev_u64 ds_subrev_rtn_u32 ds_subrev_rtn_u64
  ds_load_b64_tr_b4 ds_load_b64_tr_b8 ds_load_b96_tr_b6 ds_load_b128_tr_b16 ds_load_tr_b64
  ds_load_tr_b128 global_load_b64_tr_b4 global_load_b64_tr_b8 global_load_b96_tr_b6
  global_load_b128_tr_b16 bvh_intersect_ray bvh64_intersect_ray bvh8_intersect_ray
  dual_bvh_intersect_ray image_atomic_min_num_flt image_atomic_max_num_flt buffer_atomic_csub_u32
  v_cvt_pk_norm_i16_f16 v_cvt_pk_norm_u16_f16 v_cvt_pk_norm_i16_f32 v_cvt_pk_norm_u16_f32
  v_accvgpr_read v_accvgpr_write v_dot2acc_f32_bf16 v_mul_lo_i32 v_add_nc_u64 v_sub_nc_u64
`;

const allNames = new Set([
  ...[...opcodes.values()].map(({ mnemonic }) => bare(mnemonic)),
  ...opcodeNames.map(stemOf),
  ...OTHER_NAMES.trim().split(/\s+/),
]);

/** A few aliases have operands of their own, and so are found only by assembling a whole line. */
function wholeLineAliases(chip: string, features: string, seeds: readonly Seed[]): string[][] {
  const tries = seeds.flatMap(({ opcode, text }) => {
    const mnemonic = bare(text);
    const stem = stemOf(opcode.name);
    const spellings = [
      stem,
      stem.replace(/_1k|_b32$/, ''),
      mnemonic.replace(/(?<=x\d+)_(?=\D)/, ''),
    ];
    return [...new Set(spellings)]
      .filter((name) => name !== mnemonic && mnemonic.startsWith('v_') && !text.includes('::'))
      .map((name) => ({ name, mnemonic, line: name + text.slice(text.search(/\s|$/)) }));
  });
  const input = tries.map(({ line }, at) => `try${at}:\n${line}\n`).join('');
  const args = ['-triple=amdgcn-amd-amdhsa', `-mcpu=${chip}`, `-mattr=${features}`];
  const { stdout } = spawnSync('llvm-mc-22', args, { input, encoding: 'utf8', maxBuffer: 2 ** 28 });
  return [...stdout.matchAll(/^try(\d+):\n\t(\w+)/gm)]
    .filter(([, at, printed]) => bare(printed) === tries[Number(at)].mnemonic)
    .map(([, at]) => [tries[Number(at)].name, tries[Number(at)].mnemonic]);
}

/** For the selected chip. */
export function aliasesOf(
  chip: string,
  features: string,
  seeds: readonly Seed[],
  mnemonics: Readonly<Record<string, unknown>>,
): Record<string, string> {
  const renamed = [...allNames].map((name) => [name, name && mc.resolveAlias(name)]);
  const pairs = [...wholeLineAliases(chip, features, seeds), ...renamed]
    .filter(([name, meant]) => meant !== name && meant in mnemonics)
    .sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(pairs) as Record<string, string>;
}
