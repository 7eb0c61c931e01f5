import { createSourceFile, readMir } from '@gpuc/ir';
import { amdgpuTarget } from '@gpuc/target-amdgpu';
import { describe, expect, it } from 'vitest';
import { fallsThrough, opcodeInfo } from '../src/isa/opcodes/index.js';
import {
  mirRegisterName,
  parseAssemblyRegister,
  parseMirRegister,
  registerName,
} from '../src/isa/registers.js';

const moduleOf = (line) =>
  readMir(createSourceFile('f.mir', `---\nname: f\nbody: |\n  bb.0:\n    ${line}\n...\n`));
const configure = (spec, line = 'S_ENDPGM 0') => amdgpuTarget.configure(spec, moduleOf(line));

describe('choosing a chip', () => {
  it('sees through aliases and target ids', () => {
    expect(configure({ cpu: 'polaris10' }).spec.cpu).toBe('gfx803');
    const subtarget = configure({ cpu: 'gfx90a:sramecc+:xnack+', features: '-xnack' });
    expect([subtarget.chip.name, subtarget.feature('sramecc'), subtarget.feature('xnack')]).toEqual(
      ['gfx90a', true, false],
    );
  });

  it('suggests a chip for a mistyped one', () => {
    expect(() => configure({ cpu: 'gfx9042' })).toThrow(
      /unknown AMDGPU chip 'gfx9042'; did you mean 'gfx9/,
    );
    expect(() => configure({ cpu: 'gfx90a:xnack' })).toThrow(/bad setting 'xnack'/);
  });

  it('asks for a chip only when one is needed', () => {
    const subtarget = configure({ cpu: 'generic' });
    expect(subtarget.waveSize).toBe(64);
    expect(() => subtarget.chip).toThrow(/name a chip with --mcpu/);
  });

  it('takes the wave size from the chip, the features, then the code', () => {
    const wide = '$exec = S_OR_B64 $exec, $sgpr0_sgpr1, implicit-def $scc';
    expect(configure({ cpu: 'gfx1100' }).waveSize).toBe(32);
    expect(
      configure({ cpu: 'gfx1100', features: '+wavefrontsize32,+wavefrontsize64' }).waveSize,
    ).toBe(64);
    expect(configure({ cpu: 'gfx1100' }, wide).waveSize).toBe(64);
    expect(configure({}, '$exec_lo = S_OR_B32 $exec_lo, $sgpr0').waveSize).toBe(32);
    expect(configure({ cpu: 'gfx900' }, '$exec_lo = S_OR_B32 $exec_lo, $sgpr0').waveSize).toBe(64);
  });

  it('recognises its MIR without a triple', () => {
    expect(amdgpuTarget.recognises(moduleOf('S_ENDPGM 0'))).toBe(true);
    expect(amdgpuTarget.recognises(moduleOf('RET64 $eax'))).toBe(false);
  });
});

describe('opcodes', () => {
  it.each([
    ['GLOBAL_LOAD_DWORD_SADDR', 'global_load_b32'],
    ['BUFFER_STORE_DWORD_VBUFFER_OFFEN_exact', 'buffer_store_b32'],
    ['DS_WRXCHG2ST64_RTN_B32_gfx9', 'ds_storexchg_2addr_stride64_rtn_b32'],
    ['IMAGE_SAMPLE_LZ_V4_V2_nsa_gfx10', 'image_sample_lz'],
    ['GLOBAL_LOAD_LDS_DWORD_SADDR', 'global_load_lds_dword'],
    ['S_LOAD_DWORDX2_IMM_ec', 's_load_b64'],
    ['S_WAITCNT_DEPCTR', 's_wait_alu'],
    ['EXP_DONE', 'export'],
  ])('%s is %s', (mir, assembly) => {
    expect(opcodeInfo(mir).known).toBe(true);
    expect({ ...opcodeInfo(mir), name: '' }).toEqual({ ...opcodeInfo(assembly), name: '' });
  });

  it('knows new arithmetic, but not new memory or control instructions', () => {
    const known = (name) => opcodeInfo(name).known;
    expect(['v_novel_f32', 's_add_f64'].filter(known)).toHaveLength(2);
    expect(
      ['global_novel_b32', 'ds_novel', 's_novel', 's_wait_novelcnt', 'copy'].filter(known),
    ).toEqual([]);
  });

  it('knows where control stops', () => {
    expect(
      ['S_BRANCH', 'SI_RETURN', 'S_ENDPGM', 'S_SETPC_B64', 'G_BR'].filter(fallsThrough),
    ).toEqual([]);
    expect(['S_CBRANCH_EXECZ', 'SI_CALL', 'SI_IF', 'V_NOP_e32'].filter(fallsThrough)).toHaveLength(
      4,
    );
  });
});

it.each([
  ['$vgpr4_vgpr5_vgpr6', 'v[4:6]'],
  ['$agpr255', 'a255'],
  ['$sgpr104_sgpr105', 's[104:105]'],
  ['$ttmp9', 'ttmp9'],
  ['$flat_scr_hi', 'flat_scratch_hi'],
  ['$vcc', 'vcc'],
  ['$m0', 'm0'],
])('%s is %s', (mir, assembly) => {
  const range = parseMirRegister(mir);
  expect(parseAssemblyRegister(assembly)).toBe(range);
  expect([mirRegisterName(range), registerName(range)]).toEqual([mir, assembly]);
});
