import { registerFlowCapability, instructionsCapability } from '@gpuc/ir';
import { hasRegister, liveness, reachingDefinitions } from '@gpuc/ir/machine';
import { generateMaskedKernel } from '@gpuc/testkit';
import { describe, expect, it } from 'vitest';
import { changedBySpoiling, deadRegisters, registerNames, visitCode } from './liveness-support.js';

const STORE = 'global_store_dword v0, v1, s[6:7]';
const IF = 's_and_saveexec_b64 s[0:1], vcc';
const END_IF = 's_or_b64 exec, exec, s[0:1]';

function assembly(code) {
  return `k: ${code.replaceAll(' / ', '\n')}\ns_endpgm\n`;
}

function mir(code) {
  return `---\nname: f\nbody: |\n  bb.0:\n    ${code.replaceAll(' / ', '\n    ')}\n...\n`;
}

/** A character for each instruction: whether the register is live ahead of it. */
async function lifeOf(register, content, name = 'k.s', cpu = 'gfx942') {
  let life = '';
  await visitCode(name, content, cpu, (instruction, context, numberOf) => {
    const live = context.analysis(liveness).before(instruction);
    life += hasRegister(live, numberOf.get(register)) ? '#' : '.';
  });
  return life;
}

describe('liveness', () => {
  it.each([
    ['a plain write', `v_mov_b32 v1, 0 / v_mov_b32 v1, 1 / ${STORE}`, '..#.'],
    [
      'a masked write',
      `v_mov_b32 v1, 0 / ${IF} / v_mov_b32 v1, 1 / ${END_IF} / ${STORE}`,
      '.####.',
    ],
    [
      'a value that stays under its mask',
      `${IF} / v_mov_b32 v1, 1 / ${STORE} / ${END_IF}`,
      '..#..',
    ],
    [
      'writes in both halves of a branch',
      `${IF} / s_xor_b64 s[0:1], exec, s[0:1] / s_cbranch_execz .La / v_mov_b32 v1, 1 / .La: s_andn2_saveexec_b64 s[0:1], s[0:1] / v_mov_b32 v1, 2 / ${END_IF} / ${STORE}`,
      '....####.',
    ],
    [
      'a value that leaves a loop lane by lane',
      `s_mov_b64 s[0:1], 0 / .La: v_mov_b32 v1, s2 / v_cmp_eq_u32 vcc, v0, v1 / s_or_b64 s[0:1], vcc, s[0:1] / s_andn2_b64 exec, exec, s[0:1] / s_cbranch_execnz .La / ${END_IF} / ${STORE}`,
      '.#######.',
    ],
    [
      'a mask of half the wave',
      `v_mov_b32 v1, 0 / s_mov_b32 exec_hi, 0 / v_mov_b32 v1, 1 / s_mov_b32 exec_hi, -1 / ${STORE}`,
      '.####.',
    ],
    [
      'a read of a lane that is off',
      `v_mov_b32 v1, 0 / ${IF} / v_mov_b32 v1, 1 / v_readlane_b32 s2, v1, 3`,
      '.###.',
    ],
    [
      'a write of half a register',
      `v_mov_b32 v1, 0 / global_load_short_d16 v1, v0, s[6:7] / ${STORE}`,
      '.##.',
    ],
    [
      'lanes that were off at the launch',
      `s_nop 0 / v_mov_b32 v1, 0 / s_mov_b64 exec, -1 / ${STORE}`,
      '..##.',
    ],
    [
      'a write to lanes that were off at the launch',
      `s_not_b64 exec, exec / v_mov_b32 v1, 0 / s_not_b64 exec, exec / v_mov_b32 v1, 1 / s_mov_b64 exec, -1 / ${STORE}`,
      '..####.',
    ],
    ['an unknown call', 'v_mov_b32 v1, 0 / s_swappc_b64 s[30:31], s[16:17] / s_nop 0', '.#..'],
  ])('follows %s', async (_, code, life) => {
    expect(await lifeOf('v1', assembly(code))).toBe(life);
  });

  it('follows a mask that is used twice, and stays safe among too many of them', async () => {
    const masks = (count) =>
      Array.from({ length: count }, (_, at) => `s[${10 + 2 * at}:${11 + 2 * at}]`);
    const under = (count, code) =>
      masks(count).map((mask, at) => `s_mov_b64 exec, ${mask} / ${code(at + 1)}`);
    const twice = (count) =>
      assembly(
        [
          ...under(count, (at) => `v_mov_b32 v${at}, ${at}`),
          ...under(count, (at) => `global_store_dword v0, v${at}, s[6:7]`),
        ].join(' / '),
      );
    expect(await lifeOf('v1', twice(1))).toBe('..##.');
    const dead = await deadRegisters('k.s', twice(20), 'gfx942', registerNames(21, 50));
    expect(changedBySpoiling(twice(20), dead, { waveSize: 64, seed: 0 })).toEqual([]);
    expect(dead.get(43)).toContain('v1');
  });

  it('follows accumulation registers', async () => {
    const code = 'v_accvgpr_write_b32 a2, 0 / v_mfma_f32_4x4x1_16b_f32 a[0:3], v0, v1, a[0:3]';
    expect(await lifeOf('a2', assembly(code))).toBe('.#.');
  });

  const CALL = `.type square,@function
square: v_mul_f32 v0, v0, v0
  s_setpc_b64 s[30:31]
.type k,@function
${assembly('v_mov_b32 v0, 3.0 / v_mov_b32 v1, 0 / s_getpc_b64 s[16:17] / s_add_u32 s16, s16, square@rel32@lo+4 / s_addc_u32 s17, s17, square@rel32@hi+12 / s_swappc_b64 s[30:31], s[16:17]')}`;

  it('takes a call to read what its callee does, and a return to read the results', async () => {
    expect(await lifeOf('v0', CALL)).toBe('##.#####.');
    expect(await lifeOf('v1', CALL)).toBe('##.......');
  });

  it('gives the arguments of a call, and the results of a return, among their reads', async () => {
    const readers = [];
    await visitCode('k.s', CALL, 'gfx942', (instruction, context, numberOf) => {
      const { reads } = context.capability(registerFlowCapability).of(instruction);
      const v0 = numberOf.get('v0');
      const { flow } = context.capability(instructionsCapability).describe(instruction);
      if (reads.some((range) => range >> 12 <= v0 && v0 < (range >> 12) + (range & 0xfff)))
        readers.push(flow);
    });
    expect(readers).toEqual(['next', 'return', 'call']);
  });

  it('goes by the lists and the calling convention in MIR', async () => {
    const code = mir(
      [
        ...[0, 1, 40].map((n) => `$vgpr${n} = V_MOV_B32_e32 0, implicit $exec`),
        '$sgpr30_sgpr31 = SI_CALL $sgpr16_sgpr17, 0, csr_amdgpu, implicit $vgpr0, implicit-def $vgpr2',
        'SI_RETURN implicit $vgpr2',
      ].join(' / '),
    );
    const lives = ['v0', 'v1', 'v2', 'v40'].map((register) => lifeOf(register, code, 'f.mir'));
    expect(await Promise.all(lives)).toEqual(['.###.', '.....', '....#', '...##']);
  });

  it('calls no register dead that a run goes on to read', async () => {
    const names = registerNames(7, 30);
    const wrong = [];
    let caught = 0;
    for (let seed = 0; seed < 32; seed++) {
      const waveSize = seed % 2 === 0 ? 64 : 32;
      const text = generateMaskedKernel(seed, { waveSize, wild: seed % 4 < 2, loads: true });
      const dead = await deadRegisters('k.s', text, waveSize === 64 ? 'gfx900' : 'gfx1030', names);
      const options = { waveSize, seed: seed >> 2, steps: 300 };
      if (changedBySpoiling(text, dead, options).length > 0) wrong.push(seed);
      // The check must be able to fail.
      const tooMany = new Map([...dead].map(([line, own]) => [line, line % 8 ? own : ['v1']]));
      if (seed < 10) caught += changedBySpoiling(text, tooMany, options).length;
    }
    expect(wrong).toEqual([]);
    expect(caught).toBeGreaterThan(4);
  });
});

describe('reaching definitions', () => {
  it.each([
    ['v1', `v_mov_b32 v1, 0 / v_mov_b32 v1, 1 / ${STORE}`, [2]],
    ['v1', `v_mov_b32 v1, 0 / ${IF} / v_mov_b32 v1, 1 / ${END_IF} / ${STORE}`, [1, 3]],
    ['v1', `v_mov_b32 v1, 0 / ${IF} / v_mov_b32 v1, 1 / ${STORE}`, [3]],
    ['v1', `${IF} / v_mov_b32 v1, 1 / ${END_IF} / ${STORE}`, [2, 'entry']],
    ['v1', `v_mov_b32 v1, 0 / v_writelane_b32 v1, s0, 1 / ${STORE}`, [1, 2]],
    ['v1', `v_mov_b32 v1, 0 / s_swappc_b64 s[30:31], s[16:17] / ${STORE}`, [1, 2]],
    ['s6', `s_mov_b32 s6, 0 / .La: ${STORE} / s_add_u32 s6, s6, 4 / s_cbranch_scc0 .La`, [1, 3]],
    ['s6', `s_mov_b32 s6, 0 / ${IF} / s_mov_b32 s6, 1 / ${END_IF} / ${STORE}`, [3]],
  ])('of %s in %s', async (register, code, expected) => {
    let found;
    await visitCode('k.s', assembly(code), 'gfx942', (instruction, context, numberOf) => {
      if (instruction.text !== STORE) return;
      const { writers, fromEntry } = context
        .analysis(reachingDefinitions)
        .before(instruction, numberOf.get(register));
      found = [...writers.map(({ location }) => location.line), ...(fromEntry ? ['entry'] : [])];
    });
    expect(found).toEqual(expected);
  });
});
