import { describe, expect, it } from 'vitest';
import { describeWithLlvm, runTool } from '../../../../test/support/llvm.js';
import { edited, mir } from './support.js';

const CODE = `  v_mov_b32 v1, 1
  v_mov_b32 v2, s0
  v_add_u32 v3, v1, v2
  global_store_dword v0, v3, s[0:1]
  s_endpgm`;

function kernel({
  code = CODE,
  vgprs = '4',
  offset = '4',
  agprs = 0,
  items = 256,
  tail = '',
} = {}) {
  return `.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.type k,@function
k:
${code}
.rodata
.amdhsa_kernel k
  .amdhsa_next_free_vgpr ${vgprs} ; vector
  .amdhsa_next_free_sgpr 2
  .amdhsa_accum_offset ${offset}
  .amdhsa_reserve_vcc 0
.end_amdhsa_kernel
${tail}
.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
${['other', 'k']
  .map(
    (name) => `  - .agpr_count: ${agprs}
    .args:
      - { .offset: 0, .size: 8, .value_kind: by_value }
    .name: ${name}
    .symbol: ${name}.kd
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .kernarg_segment_size: 8
    .kernarg_segment_align: 8
    .max_flat_workgroup_size: ${items}
    .wavefront_size: 64
    .sgpr_count: 8
    .vgpr_count: ${4 + agprs}`,
  )
  .join('\n')}
...
.end_amdgpu_metadata
`;
}

/** Without the builder, as any pass may edit. */
const inserting =
  (line) =>
  ({ func, code }) =>
    func.name === 'k' && func.insertBefore(code[0], line);

/** The lines of the output that the input lacks, but for the inserted one. */
async function changes(text, line) {
  const output = await edited('k.s', text, inserting(line));
  if (!output.includes('\n')) return output;
  const old = text.split('\n');
  const lines = output.split('\n').filter((each) => each.trim() !== line);
  return lines.filter((each, at) => each !== old[at]).map((each) => each.trim());
}

describe('the descriptor and metadata', () => {
  it.each([
    ['v_mov_b32 v3, 0', {}, []],
    [
      'v_mov_b32 v100, 0',
      {},
      ['.amdhsa_next_free_vgpr 101 ; vector', '.amdhsa_accum_offset 104', '.vgpr_count: 101'],
    ],
    [
      'v_mov_b32 v4, 0',
      { vgprs: '7', agprs: 3 },
      ['.amdhsa_next_free_vgpr 11 ; vector', '.amdhsa_accum_offset 8', '.vgpr_count: 11'],
    ],
    [
      'v_accvgpr_write_b32 a1, 0',
      {},
      ['.amdhsa_next_free_vgpr 6 ; vector', '- .agpr_count: 2', '.vgpr_count: 6'],
    ],
    ['s_mov_b32 s20, 0', {}, ['.amdhsa_next_free_sgpr 21', '.sgpr_count: 27']],
    ['v_cmp_eq_u32 v0, v0', {}, ['.amdhsa_reserve_vcc 1']],
    [
      'v_mov_b32 v5, 0',
      { vgprs: '.amdgcn.next_free_vgpr', offset: '2 * 2' },
      ['.amdhsa_accum_offset max(2 * 2, 8)', '.vgpr_count: 6'],
    ],
    [
      'v_mov_b32 v7, 0',
      { vgprs: 'k.num_vgpr', offset: 'alignto(k.num_vgpr, 4)', tail: '.set k.num_vgpr, 4' },
      ['.set k.num_vgpr, 8', '.vgpr_count: 8'],
    ],
  ])('follow %s (%j)', async (line, options, expected) => {
    expect(await changes(kernel(options), line)).toEqual(expected);
  });

  it('follow a callee', async () => {
    const code =
      '  s_call_b64 s[30:31], f\n  s_endpgm\n.type f,@function\nf:\n  s_setpc_b64 s[30:31]';
    const edit = ({ func, code }) =>
      func.name === 'f' && func.insertBefore(code[0], 'v_mov_b32 v9, 0');
    expect(await edited('k.s', kernel({ code }), edit)).toContain('.amdhsa_next_free_vgpr 10');
  });

  const inMacro = kernel()
    .replace('.amdhsa_kernel k', '.macro describe name\n.amdhsa_kernel \\name')
    .replace('.end_amdhsa_kernel', '$&\n.endm\ndescribe k');
  it.each([
    [kernel({ items: 1024 }), 'a work-group of 1024 can launch with at most 128'],
    [kernel({ vgprs: 'later', tail: 'later = 4' }), 'is set by a symbol that is defined later'],
    [kernel({ code: `  v_accvgpr_read_b32 v5, a0\n${CODE}`, vgprs: '8' }), 'already overlap'],
    [inMacro, 'is not stated plainly in this file'],
    [`k:\n${CODE}\n.section .AMDGPU.config\n.long 47176, 0\n`, 'only in an .amdhsa_kernel'],
  ])('refuse what they cannot follow (%#)', async (text, message) => {
    expect(await changes(text, 'v_mov_b32 v200, 0')).toContain(message);
  });

  describeWithLlvm('beside llvm-mc', () => {
    it('assemble once they have followed', async () => {
      const text = kernel({ vgprs: '3 + 4', agprs: 3 });
      const output = await edited('k.s', text, inserting('v_mov_b32 v100, 0'));
      const { stdout } = runTool(
        'llvm-mc-22',
        ['-triple=amdgcn-amd-amdhsa', '-mcpu=gfx942'],
        output,
      );
      expect(stdout).toMatch(/next_free_vgpr 107\n[^]*accum_offset 104\n[^]*vgpr_count: +107\n/);
    });
  });
});

describe('free registers', () => {
  async function asked(file, text, question) {
    const answers = {};
    await edited(file, text, ({ func, code, free, name }) => {
      answers[func.name] = question(free, code, func).map(name);
    });
    return answers;
  }

  it('are first those that cost nothing, then dead ones, and then new ones', async () => {
    const { k } = await asked('k.s', kernel(), (free, code) =>
      [4, 1, 2, 1].map((count) => free().before(code[2], 'vector', count)),
    );
    expect(k).toEqual(['v[4:7]', 'v3', 'v[8:9]', 'v10']);
  });

  it('stay reserved after an edit, and apart from those that were lent', async () => {
    const { k } = await asked('k.s', kernel(), (free, code, func) => {
      const first = [free().before(code[0], 'scalar'), free().reserve('scalar', 2)];
      func.insertBefore(code[0], 's_mov_b32 s2, 0');
      return [...first, free().before(code[0], 'scalar', 2)];
    });
    expect(k).toEqual(['s2', 's[4:5]', 's[6:7]']);
  });

  it('leave out what a load may have yet to write, on any path', async () => {
    const code = `  global_load_dwordx2 v[2:3], v0, s[0:1]
  s_cbranch_scc1 .Lskip
  s_waitcnt vmcnt(0)
  v_mov_b32 v3, v2
.Lskip:
  s_sleep 1
  s_waitcnt vmcnt(0)
  v_mov_b32 v3, 0
  v_mov_b32 v2, v3
  v_mov_b32 v4, v0
  s_endpgm`;
    const text = kernel({ code, vgprs: '8', offset: '8' });
    const { k } = await asked('k.s', text, (free, code) =>
      [code[4], code[8]].flatMap((at) =>
        [2, 2, 2].map((count) => free().before(at, 'vector', count)),
      ),
    );
    expect(k).toEqual(['v[6:7]', 'v[4:5]', 'v[8:9]', 'v[6:7]', 'v[2:3]', 'v[4:5]']);
  });

  it("leave a callee's AGPRs their half of the file", async () => {
    const leaf = mir('bb.0:\n  S_ENDPGM 0');
    const calling = leaf.replace('body:', 'frameInfo: { hasCalls: true }\nbody:');
    const question = (free, code) => [0, 1].map(() => free().before(code[0], 'vector', 64));
    expect((await asked('k.mir', leaf, question)).k).toEqual(['v[0:63]', 'v[64:127]']);
    expect((await asked('k.mir', calling, question)).k).toEqual(['v[0:63]', undefined]);
  });

  it('run out where the work-group could not launch', async () => {
    const text = kernel({
      code: `  v_mov_b32 v[125], 0\n${CODE}`,
      vgprs: '126',
      offset: '128',
      items: 1024,
    });
    const { k } = await asked('k.s', text, (free) =>
      Array.from({ length: 17 }, () => free().reserve('vector', 8)),
    );
    expect(k.filter(Boolean).at(-1)).toBe('v[116:123]');
  });

  it('stay below the count of a kernel that already passes it', async () => {
    const text = kernel({ code: `  v_accvgpr_read_b32 v5, a0\n${CODE}`, vgprs: '8' });
    const { k } = await asked('k.s', text, (free) => [free().reserve('vector')]);
    expect(k).toEqual([undefined]);
  });

  it('are, in a callee, only those that it overwrites anyway', async () => {
    const text = '.type f,@function\nf:\n  s_nop 0\n  v_mov_b32 v5, v0\n  s_setpc_b64 s[30:31]\n';
    const question = (free, code) => [
      ...[0, 0].map(() => free().before(code[0], 'vector')),
      free().reserve('scalar'),
    ];
    expect((await asked('k.s', text, question)).f).toEqual(['v5', undefined, undefined]);
    const body = `bb.0:
  liveins: $vgpr0
  S_NOP 0
  $vgpr5 = V_MOV_B32_e32 $vgpr0, implicit $exec
  $vgpr40 = V_MOV_B32_e32 $vgpr0, implicit $exec
  SI_RETURN`;
    const callee = mir(body, 'isEntryFunction: false');
    expect((await asked('k.mir', callee, question)).k).toEqual(['v5', undefined, undefined]);
  });

  it('leave out what LLVM has set aside', async () => {
    const text = mir(
      'bb.0:\n  S_ENDPGM 0',
      "isEntryFunction: true, longBranchReservedReg: '$sgpr4_sgpr5'",
    );
    const { k } = await asked('k.mir', text, (free) =>
      [4, 2].map((n) => free().reserve('scalar', n)),
    );
    expect(k).toEqual(['s[0:3]', 's[6:7]']);
  });
});
