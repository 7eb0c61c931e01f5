import { describe, expect, it } from 'vitest';
import { expectPatch, run } from './support.js';

const gfx90a = { cpu: 'gfx90a' };
const LOAD = 'global_load_dword v1, v[2:3], off';
const HAZARD = `${LOAD}\n+ s_waitcnt vmcnt(0)\nv_mov_b32 v4, v1`;

describe('a distance from s_getpc_b64 in the offset of an access', () => {
  const kernel = (access) => `k:\ns_getpc_b64 s[4:5]\n${access}\n${HAZARD}\ns_endpgm\n.long 0x1234`;

  it.each([
    ['s_load_dword s6, s[4:5], @', '24', '28'],
    ['s_load_dword s6, s[4:5], @ glc', '0x18', '0x1c'],
    ['s_load_dword s6, s[4:5], s9 offset:@', '24', '28'],
    ['s_buffer_load_dword s8, s[4:7], @', '24', '28'],
    ['global_load_dword v9, v0, s[4:5] offset:@ glc', '6*4', '6*4+4'],
    ['buffer_load_dword v9, off, s[4:7], 0 offset:@', '24', '28'],
  ])('is kept in %s', (access, old, now) =>
    expectPatch(
      'waitcnt',
      kernel(`- ${access.replace('@', old)}\n+ ${access.replace('@', now)}`),
      gfx90a,
    ),
  );

  it('is kept through a copy and a sum', () =>
    expectPatch(
      'waitcnt',
      kernel(`s_mov_b64 s[8:9], s[4:5]
        s_add_u32 s8, s8, 4
        s_addc_u32 s9, s9, 0
        - s_load_dword s6, s[8:9], 32
        + s_load_dword s6, s[8:9], 36`),
      gfx90a,
    ));

  it('is kept where the offset counts words', () =>
    expectPatch(
      'waitcnt',
      kernel('- s_load_dword s6, s[4:5], 5\n+ s_load_dword s6, s[4:5], 6').replace(
        LOAD,
        'buffer_load_dword v1, off, s[8:11], 0',
      ),
      { cpu: 'gfx700' },
    ));

  it("is kept from a call's return address", () =>
    expectPatch(
      'waitcnt',
      `k:
      s_call_b64 s[4:5], sub
      ${HAZARD}
      s_endpgm
      .long 0x1234
      sub:
      - s_load_dword s6, s[4:5], 16
      + s_load_dword s6, s[4:5], 20
      s_setpc_b64 s[4:5]`,
      gfx90a,
    ));

  it('stays if it lies inside a table', () =>
    expectPatch(
      'waitcnt',
      `k:
      s_getpc_b64 s[4:5]
      .Lpc:
      s_add_u32 s4, s4, .Ltable-.Lpc
      s_addc_u32 s5, s5, 0
      s_load_dword s6, s[4:5], 4
      v_mov_b32 v8, s4
      ${HAZARD}
      s_endpgm
      .Ltable:
      .long 1, 2`,
      gfx90a,
    ));

  it.each([
    [
      'goes through VGPRs',
      'v_mov_b32 v8, s4\nv_mov_b32 v9, s5\nglobal_load_dword v7, v[8:9], off offset:32',
    ],
    ['is in a register', 's_load_dword s6, s[4:5], s9'],
    ['is added by s_addk', 's_addk_i32 s4, 28\ns_load_dword s6, s[4:5], 0'],
    [
      'serves another address too',
      's_cbranch_scc1 a\ns_mov_b64 s[4:5], s[0:1]\na: s_load_dword s6, s[4:5], 32',
    ],
  ])('keeps code from moving if it %s', async (_, access) => {
    const text = kernel(access).replace('+ s_waitcnt vmcnt(0)\n', '');
    const { status, output, diagnostics } = await run('waitcnt', text, gfx90a);
    expect([status, output, diagnostics[0].rule]).toEqual([1, text, 'unrepaired']);
  });
});

describe('a repair keeps what a wait is written with', () => {
  it.each([
    ['\\step', '"s_waitcnt vmcnt(1)"'],
    ['s_waitcnt \\step', 'vmcnt(1)'],
    ['s_waitcnt \\step', '0xf71'],
    ['s_waitcnt \\step(1)', 'vmcnt'],
    ['s_waitcnt vmcnt_sat(\\step)', '1'],
  ])('the parameter in %s, given %s', async (line, argument) => {
    for (const uses of [1, 2]) {
      const macro = `.macro use step\n${LOAD}\n${line}\nv_mov_b32 v4, v1\n.endm\n`;
      const text = `${macro}k:\n${`use ${argument}\n`.repeat(uses)}s_endpgm\n`;
      const { output, status } = await run('waitcnt', text, gfx90a);
      expect([status, output]).toEqual([0, text.replace('v_mov', 's_waitcnt vmcnt(0)\nv_mov')]);
    }
  });

  it('a parameter that is the whole wait, by a wait at the use', () =>
    expectPatch(
      'waitcnt',
      `.macro use step
      \\step
      v_mov_b32 v4, v1
      .endm
      k:
      ${LOAD}
      + s_waitcnt vmcnt(0)
      use "s_waitcnt vmcnt(1)"
      s_endpgm`,
      gfx90a,
    ));

  it.each([
    ['.altmacro\n.macro use n\n@\n.endm\nk:\nuse 0xf71', 's_waitcnt n'],
    ['k:\n.irp n, 0xf71\n@\n.endr', 's_waitcnt \\n'],
    ['N = 0xf71\nk:\n@', 's_waitcnt N'],
    ['N = 1\nk:\n@', 's_waitcnt vmcnt_sat(N)'],
  ])('the name in %j', (frame, wait) =>
    expectPatch(
      'waitcnt',
      `${frame.replace('@', HAZARD.replace('+', `${wait}\n+`))}\ns_endpgm`,
      gfx90a,
    ),
  );
});

describe('relax', () => {
  const reads = 'ds_read_b32 v6, v0\nds_read_b32 v7, v0 offset:4';
  const sinking = `${reads}
    - s_waitcnt lgkmcnt(0)
    v_add_f32 v4, v4, v4
    + s_waitcnt lgkmcnt(1)
    v_add_f32 v4, v4, v6
    + s_waitcnt lgkmcnt(0)
    v_add_f32 v4, v4, v7
    global_store_dword v[2:3], v4, off
    s_endpgm`;
  const unless = (label, code) => `s_cmp_eq_u32 s6, 0\ns_cbranch_scc1 ${label}\n${code}\n${label}:`;
  const correlated = `${unless('.L1', 'ds_read_b32 v9, v0')}\n${unless('.L2', 's_waitcnt lgkmcnt(0)')}`;

  it("keeps the wait for a subroutine's second call, and adds none for a path that no run takes", () =>
    expectPatch(
      'waitcnt<relax>',
      `k:
      s_mov_b32 s5, 0
      s_call_b64 s[14:15], .Lmaybe_load
      s_mov_b32 s5, 1
      s_call_b64 s[14:15], .Lmaybe_load
      s_waitcnt vmcnt(0)
      v_add_f32 v4, v1, v1
      ${correlated}
      v_mov_b32 v9, 0
      ${sinking}
      .Lmaybe_load:
      s_cmp_eq_u32 s5, 0
      s_cbranch_scc1 .Lback
      ${LOAD}
      .Lback:
      s_setpc_b64 s[14:15]`,
      gfx90a,
    ));

  it('keeps a wait that only facts about paths show to be needless', () =>
    expectPatch(
      'waitcnt<relax>',
      `k:
      ${unless('.L3', LOAD)}
      ${unless('.L4', 's_waitcnt vmcnt(0)')}
      s_waitcnt vmcnt(0)
      v_add_f32 v4, v1, v1
      ${correlated}
      v_mov_b32 v9, 0
      ${sinking}`,
      gfx90a,
    ));

  it("leaves a wait that takes a macro's argument", () =>
    expectPatch(
      'waitcnt<relax>',
      `.altmacro
      .macro m n
      ${reads}
      s_waitcnt lgkmcnt(n)
      v_add_f32 v4, v4, v4
      v_add_f32 v4, v6, v7
      .endm
      k:
      m 0
      s_endpgm`,
      gfx90a,
    ));

  it('rests no need on a wait that it takes from the top of a macro', async () => {
    const source = `.macro use careful
      .if \\careful
      s_waitcnt vmcnt(0)
      .endif
      v_mov_b32 v11, v4
      .endm
      k:
      global_load_dword v4, v[2:3], off
      global_load_dword v7, v[2:3], off
      use 1
      v_add_f32 v8, v4, v7
      use 0
      s_endpgm`;
    const relaxed = await run('waitcnt<relax>', source, gfx90a);
    expect(relaxed.output).toMatch(/s_waitcnt vmcnt\(1\)\s+use 1\s+s_waitcnt vmcnt\(0\)/);
    expect((await run('check-waits', relaxed.output, gfx90a)).diagnostics).toEqual([]);
  });

  describe('in expert scheduling mode', () => {
    const kernel = (register, body) => `k:
      s_setreg_imm32_b32 ${register}, 2
      s_nop 3
      ds_load_b32 v4, v1
      ${body}
      v_add_f32 v5, v5, v4
      s_wait_alu depctr_va_vdst(0)
      global_store_b32 v0, v5, s[0:1]
      s_endpgm`;
    const [overwrite, other] = ['v_xor_b32 v1, 0x4000, v1', 'v_add_f32 v8, v6, v7'];
    const gfx1201 = { cpu: 'gfx1201' };

    it.each(['hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2)', 'hwreg(26, 0, 2)', '0x81a'])(
      'keeps a wait ahead of a write to the address, after %s',
      (register) =>
        expectPatch(
          'waitcnt<relax>',
          kernel(register, `s_wait_dscnt 0\n${overwrite}\n${other}`),
          gfx1201,
        ),
    );

    it('sinks it as far as that write', () =>
      expectPatch(
        'waitcnt<relax>',
        kernel('hwreg(26, 0, 2)', `- s_wait_dscnt 0\n${other}\n+ s_wait_dscnt 0x0\n${overwrite}`),
        gfx1201,
      ));

    it('sinks it further in any other mode', () =>
      expectPatch(
        'waitcnt<relax>',
        kernel(
          'hwreg(HW_REG_MODE, 0, 2)',
          `- s_wait_dscnt 0\n${overwrite}\n${other}\n+ s_wait_dscnt 0x0`,
        ),
        gfx1201,
      ));
  });
});
