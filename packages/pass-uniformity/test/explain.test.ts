import { explain } from '@gpuc/ir';
import { describe, expect, it } from 'vitest';
import { plugins, run } from './support.js';

const KERNEL = `target triple = "amdgcn-amd-amdhsa"
define amdgpu_ps void @search(ptr addrspace(1) inreg %table, i32 %key, float %unused) {
entry:
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %far1 = add i32 %lane, 1
  %far2 = add i32 %far1, 1
  %far3 = add i32 %far2, 1
  %far4 = add i32 %far3, 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %found = icmp eq i32 %i, %key, !dbg !2
  br i1 %found, label %done, label %loop
done:
  %sum = add i32 %far4, %i
  %slot = getelementptr i32, ptr addrspace(1) %table, i32 %i
  store i32 %sum, ptr addrspace(1) %slot
  ret void
}
!0 = !DIFile(filename: "search.cl", directory: "")
!1 = distinct !DISubprogram(name: "search", file: !0)
!2 = !DILocation(line: 7, column: 12, scope: !1)
`;

const MIR = `--- |
  target triple = "amdgcn-amd-amdhsa"
  define void @f() { ret void }
  !0 = !DIFile(filename: "f.cl", directory: "")
  !1 = distinct !DISubprogram(name: "f", file: !0)
  !2 = !DILocation(line: 3, column: 4, scope: !1)
...
---
name: f
body: |
  bb.0:
    %0:vgpr_32 = COPY $vgpr0, debug-location !2
    %1:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec, debug-location !DILocation(line: 5, column: 6, scope: !1)
    S_ENDPGM 0
...
`;

async function ask(value, content = KERNEL, name = 'search.ll') {
  const { explanations } = await explain({ plugins, input: { name, content }, value });
  return explanations[0];
}

const outline = ({ steps }) => steps.map(({ kind, location }) => `${kind} ${location.line}`);

describe('explain', () => {
  it.each(['%sum', 'sum', '16'])('gives the shortest chain to %s', async (value) => {
    expect(outline(await ask(value))).toEqual(['source 2', 'data 13', 'data 14', 'exit 16']);
  });

  it('gives source positions from debug information', async () => {
    expect((await ask('found')).steps[1].origin).toBe('search.cl:7:12');
    const { steps } = await ask('%1', MIR, 'f.mir');
    expect(steps.map(({ kind, origin }) => `${kind} ${origin}`)).toEqual([
      'source f.cl:3:4',
      'data f.cl:5:6',
    ]);
  });

  it('says that a value is uniform, and where it stops being so', async () => {
    expect(await ask('table')).toMatchObject({ heading: '%table is uniform', steps: [] });
    const counter = await ask('i');
    expect(counter.heading).toBe(
      '%i is uniform where it is defined, but not at its use on line 16',
    );
    expect(outline(counter)).toEqual(['source 2', 'data 13', 'data 14', 'exit 16']);
  });

  it('refuses a value that does not exist', async () => {
    await expect(ask('%missing')).rejects.toThrow("there is no value '%missing'");
  });

  it('ranks the sources by the branches and addresses that each makes divergent', async () => {
    expect((await ask(undefined)).steps.map(({ data }) => data)).toEqual([
      { value: '%key', branches: 1, addresses: 1, values: 4 },
      { value: '%lane', branches: 0, addresses: 0, values: 6 },
      { value: '%unused', branches: 0, addresses: 0, values: 1 },
    ]);
  });
});

describe('the pass', () => {
  it('reports each value and branch', async () => {
    const { passes } = await run('uniformity', 'search.ll', KERNEL, { wants: { results: true } });
    const { values, branches, cyclesWithDivergentExit } = passes[0].results[0].result;
    expect(passes[0].summary).toBe('10 of 13 values divergent');
    expect(values.filter(({ divergent }) => !divergent).map(({ name }) => name)).toEqual([
      '%table',
      '%i',
      '%next',
    ]);
    expect(values.at(-1)).toMatchObject({
      name: '%slot',
      line: 17,
      cause: { kind: 'exit', line: 14 },
    });
    expect(branches).toMatchObject([{ block: 'loop', divergent: true }]);
    expect(cyclesWithDivergentExit).toEqual(['loop']);
  });

  it('annotates values, branches and loops with their causes', async () => {
    let found;
    const observer = { afterPass: (outcome, module, annotations) => (found = annotations) };
    await run('uniformity', 'search.ll', KERNEL, { wants: { annotations: true }, observer });
    const at = (line) => found.find((annotation) => annotation.at.location.line === line);
    expect(at(13).text).toContain('%key is divergent: an argument without `inreg`');
    expect([at(10).tag, at(13).tag, at(14).tag]).toEqual([
      'divergent-loop',
      'divergent',
      'divergent-branch',
    ]);
    expect(at(16).causes.map(({ location }) => location.line)).toEqual([14]);
  });
});

describe('explain, for a register of allocated code', () => {
  const ASSEMBLY = `.amdgcn_target "amdgcn-amd-amdhsa--gfx906"
k:
  v_mov_b32 v2, 1
  v_mov_b32 v3, 1
  v_mov_b32 v5, 0
  v_mov_b32 v9, 0
  v_cmp_gt_u32 vcc, 4, v0
  s_and_saveexec_b64 s[2:3], vcc
  v_mov_b32 v2, 2
  v_mov_b32 v3, 2
  s_or_b64 exec, exec, s[2:3]
  v_add_u32 v8, v2, v9
  ds_write_b32 v9, v3
  global_load_dwordx4 v[4:7], v[0:1], off
  v_readfirstlane_b32 s0, v9
  s_endpgm
`;

  it.each([
    ['v5', 'v[4:7] is divergent'],
    ['v7', 'v[4:7] is divergent'],
    ['v2', 'v2 is divergent at its use on line 12'],
    ['v3', 'v3 is divergent at its use on line 13'],
    ['v9', 'v9 is uniform'],
    ['s2', 's2 is uniform'],
  ])('%s: %s', async (register, heading) => {
    expect((await ask(register, ASSEMBLY, 'k.s')).heading).toBe(heading);
  });

  const ALLOCATED = `---
name: k
body: |
  bb.0:
    $sgpr2 = S_MOV_B32 0
    $vgpr3 = V_MOV_B32_e32 $sgpr2, implicit $exec
    $vgpr1 = V_MBCNT_LO_U32_B32_e64 -1, $vgpr3, implicit $exec
    $vgpr4_vgpr5 = GLOBAL_LOAD_DWORDX2 $vgpr0_vgpr1, 0, 0, implicit $exec
    S_ENDPGM 0
...
`;

  it.each([
    ['$vgpr3', 'v3 is uniform'],
    ['v3', 'v3 is uniform'],
    ['$sgpr2', 's2 is uniform'],
    ['vgpr1', 'v1 is divergent'],
    ['$vgpr4_vgpr5', 'v[4:5] is divergent'],
    ['$vgpr5', 'v[4:5] is divergent'],
  ])('in MIR, %s: %s', async (register, heading) => {
    expect((await ask(register, ALLOCATED, 'k.mir')).heading).toBe(heading);
  });

  it('knows no register that the MIR lacks', async () => {
    await expect(ask('$vgpr30', ALLOCATED, 'k.mir')).rejects.toThrow("no value '$vgpr30'");
  });

  it('leaves addresses out of the ranking, since it does not count them', async () => {
    const { steps } = await ask(undefined, ALLOCATED, 'k.mir');
    expect(steps[0].message).toMatch(/\(0 branches, \d+ values?\)/);
  });

  it('follows writes that mix back to their branch', async () => {
    expect(outline(await ask('v2', ASSEMBLY, 'k.s')).slice(-2)).toEqual(['data 8', 'join 12']);
  });
});
