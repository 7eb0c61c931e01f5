import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { BenchCase, Workspace } from '../case.js';

const CHIPS = ['gfx900', 'gfx90a', 'gfx942', 'gfx950', 'gfx1030', 'gfx1100', 'gfx1201'];

const SMALL_KERNEL = `\t.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
\t.text
\t.globl saxpy
\t.type saxpy,@function
saxpy:
\ts_load_dwordx4 s[4:7], s[0:1], 0x0
\ts_load_dwordx2 s[8:9], s[0:1], 0x10
\tv_lshl_add_u32 v0, s2, 8, v0
\tv_cmp_gt_u32_e32 vcc, s9, v0
\ts_and_saveexec_b64 s[10:11], vcc
\ts_cbranch_execz .Ldone
\tv_lshlrev_b32_e32 v0, 2, v0
\tglobal_load_dword v1, v0, s[4:5]
\tglobal_load_dword v2, v0, s[6:7]
\tv_mul_f32_e32 v1, s8, v1
\tv_add_f32_e32 v2, v1, v2
\tglobal_store_dword v0, v2, s[6:7]
.Ldone:
\ts_or_b64 exec, exec, s[10:11]
\ts_endpgm
`;

const SMALL_MIR = `---
name: saxpy
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $sgpr0_sgpr1, $sgpr2, $vgpr0

    $sgpr4_sgpr5_sgpr6_sgpr7 = S_LOAD_DWORDX4_IMM $sgpr0_sgpr1, 0, 0
    $sgpr8_sgpr9 = S_LOAD_DWORDX2_IMM $sgpr0_sgpr1, 16, 0
    $vgpr0 = V_LSHL_ADD_U32_e64 $sgpr2, 8, $vgpr0, implicit $exec
    $vgpr0 = V_MIN_U32_e32 $sgpr9, $vgpr0, implicit $exec
    $vgpr0 = V_LSHLREV_B32_e32 2, $vgpr0, implicit $exec
    $vgpr1 = GLOBAL_LOAD_DWORD_SADDR $sgpr4_sgpr5, $vgpr0, 0, 0, implicit $exec
    $vgpr2 = GLOBAL_LOAD_DWORD_SADDR $sgpr6_sgpr7, $vgpr0, 0, 0, implicit $exec
    $vgpr1 = V_MUL_F32_e32 $sgpr8, $vgpr1, implicit $mode, implicit $exec
    $vgpr2 = V_ADD_F32_e32 $vgpr1, $vgpr2, implicit $mode, implicit $exec
    GLOBAL_STORE_DWORD_SADDR $vgpr0, $vgpr2, $sgpr6_sgpr7, 0, 0, implicit $exec
    S_ENDPGM 0

...
`;

function smallJob(form: string, name: string, text: string): BenchCase {
  return {
    kind: 'speed',
    title: `The main job on a 20-line file, ${form}`,
    peerTitle: '`node -e 0`',
    limit: 3.5,
    prepare(workspace) {
      const input = workspace.write(name, text);
      return {
        ours: ['gpuc', 'run', '--passes=uniformity,waitcnt', '--mcpu=gfx942', input],
        peer: [process.execPath, '-e', '0'],
      };
    },
  };
}

/** Without `tiles.s`, where LLVM's own waits are too weak on some chips, so that check exits 1. */
function corpusAssembly(workspace: Workspace): string[] {
  return CHIPS.flatMap((chip) => {
    const folder = dirname(workspace.corpusPath(`${chip}/basic.s`));
    const names = readdirSync(folder).filter((name) => name.endsWith('.s') && name !== 'tiles.s');
    return names.map((name) => join(folder, name));
  });
}

const cases: BenchCase[] = [
  smallJob('MIR', 'k.mir', SMALL_MIR),
  smallJob('assembly', 'k.s', SMALL_KERNEL),
  {
    kind: 'speed',
    title: "`check -j 2` on the corpus's assembly",
    peerTitle: '`-j 1`',
    limit: 0.65,
    prepare(workspace) {
      const files = corpusAssembly(workspace);
      return {
        ours: ['gpuc', 'check', '-j', '2', ...files],
        peer: ['gpuc', 'check', '-j', '1', ...files],
      };
    },
  },
  {
    kind: 'scale',
    title: 'Files in a folder, `check -j 1`',
    size: 500,
    prepare(workspace, size) {
      const clean = SMALL_KERNEL.replace(/^\tv_/gm, '\ts_waitcnt 0\n\tv_');
      for (let index = 0; index < size; index++) workspace.write(`many-${size}/${index}.s`, clean);
      return ['gpuc', 'check', '-j', '1', workspace.scratch(`many-${size}`)];
    },
  },
  {
    kind: 'scale',
    title: 'Edits in a patch, `waitcnt --diff`',
    size: 3000,
    prepare(workspace, size) {
      const step = '\tglobal_load_dword v1, v0, s[0:1]\n\tv_add_f32_e32 v2, v1, v2\n';
      const path = workspace.write('edits.s', `kernel:\n${step.repeat(size)}\ts_endpgm\n`);
      return ['gpuc', 'run', '--passes=waitcnt', '--mcpu=gfx942', '--diff', path];
    },
  },
];

export default cases;
