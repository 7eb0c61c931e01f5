import { describe, expect, it } from 'vitest';
import { analyse } from '../../../pass-uniformity/test/support.js';

const target = { triple: 'amdgcn-amd-amdhsa' };
const ID = '%id = call i32 @llvm.amdgcn.workitem.id.x()\n';

/** Whether `%x` is divergent; `%u` and `%d` are a uniform and a divergent argument. */
async function isDivergent(body, { head = '', tail = '', after = '', cpu = undefined } = {}) {
  const text = `define ${head} void @f(i32 inreg %u, i32 %d) ${tail} {\n${body}\nret void\n}
declare i32 @opaque()\ndeclare i32 @shared(i32) nodivergencesource\n${after}`;
  const [{ func, facts }] = await analyse(text, { target: { ...target, cpu } });
  return facts.isDivergent(func.value('x'));
}

describe('in LLVM IR', () => {
  it.each([
    '%x = add i32 %d, 1',
    '%x = load i32, ptr null',
    '%x = load i32, ptr addrspace(5) null',
    '%x = call <1 x i32> @llvm.masked.load.v1i32.p5(ptr addrspace(5) null, <1 x i1> <i1 true>, <1 x i32> poison)',
    '%x = va_arg ptr addrspace(5) null, i32',
    '%x = atomicrmw add ptr addrspace(1) null, i32 1 monotonic',
    '%x = call i32 @opaque()',
    '%x = call i32 @shared(i32 %d)',
    '%x = call i32 @llvm.amdgcn.not.yet.invented()',
    '%x = call i32 @llvm.amdgcn.ds.permute(i32 %u, i32 %u)',
    '%x = call i32 @llvm.amdgcn.update.dpp.i32(i32 %u, i32 %u, i32 1, i32 1, i32 1, i1 false)',
    '%x = call i32 @llvm.amdgcn.permlane64.i32(i32 %u)',
    '%x = call i32 @llvm.amdgcn.set.inactive.chain.arg.i32(i32 %u, i32 %u)',
    '%x = call <8 x float> @llvm.amdgcn.cvt.scale.pk8.f32.fp4(i32 %u, i32 %u, i32 0)',
    '%x = call float @llvm.amdgcn.image.sample.c.cl.1d.f32.f32(i32 1, float 0.0)',
    '%x = call i32 asm "", "=v"()',
    '%x = call i1 asm "", "=s"()',
    '%x = call <2 x i1> asm "", "=s"()',
    '%x = call i32 @llvm.read_register.i32(metadata !{!"v0"})',
    `${ID}%x = lshr i32 %id, 6`,
  ])('%s is divergent', async (body) => expect(await isDivergent(body)).toBe(true));

  it.each([
    '%x = add i32 %u, 1',
    '%x = load i32, ptr addrspace(1) null',
    '%x = call i32 @shared(i32 %u)',
    '%x = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %d)',
    '%x = call float @llvm.amdgcn.image.sample.lz.1d.f32.f32(i32 1, float 0.0)',
    '%x = call float @llvm.amdgcn.image.sample.c.d.1d.f32.f32(i32 1, float 0.0)',
    '%x = call i32 asm "", "={s3},v"(i32 %d)',
    '%pair = call { i32, i32 } asm "", "=v,=&s"()\n%x = extractvalue { i32, i32 } %pair, 1',
    '%if = call { i1, i64 } @llvm.amdgcn.if.i64(i1 true)\n%x = extractvalue { i1, i64 } %if, 1',
    '%x = call i32 @llvm.read_register.i32(metadata !{!"vcc_lo"})',
  ])('%s is uniform', async (body) => expect(await isDivergent(body)).toBe(false));

  it("takes a kernel's arguments, and all in a single lane, for uniform", async () => {
    const body = '%x = add i32 %d, 1';
    expect(await isDivergent(body, { head: 'amdgpu_kernel' })).toBe(false);
    expect(await isDivergent(body, { tail: '"amdgpu-flat-work-group-size"="1,1"' })).toBe(false);
    expect(await isDivergent(body, { tail: '"amdgpu-flat-work-group-size"="1,11"' })).toBe(true);
  });

  it.each([
    ['256 1 1', `${ID}%x = lshr i32 %id, 6`, 'gfx942', false],
    ['256 1 1', `${ID}%x = lshr i32 %id, 5`, 'gfx942', true],
    ['256 1 1', `${ID}%x = lshr i32 %id, 5`, 'gfx1100', false],
    ['256 1 1', `${ID}%x = lshr i32 %id, 5`, undefined, true],
    ['256 1 1', `${ID}%x = and i32 -64, %id`, 'gfx942', false],
    ['256 1 1', `${ID}%x = and i32 %id, 96`, 'gfx942', true],
    [
      '256 1 1',
      `${ID}%w = zext i32 %id to i64\n%x = and i64 %w, 4611686018427387905`,
      'gfx942',
      true,
    ],
    ['96 2 1', `${ID}%x = lshr i32 %id, 6`, 'gfx942', true],
    ['64 4 1', '%x = call i32 @llvm.amdgcn.workitem.id.y()', 'gfx942', false],
    ['32 4 1', '%x = call i32 @llvm.amdgcn.workitem.id.y()', 'gfx942', true],
    ['32 4 1', '%x = call i32 @llvm.amdgcn.workitem.id.z()', 'gfx942', false],
  ])('with the size %s, %s on %s is divergent: %s', async (size, body, cpu, expected) => {
    const after = `!0 = !{${size.split(' ').map((part) => `i32 ${part}`)}}`;
    expect(await isDivergent(body, { tail: '!reqd_work_group_size !0', after, cpu })).toBe(
      expected,
    );
  });

  it.each([
    ['gfx942', '', false],
    ['gfx1100', '', false],
    ['gfx1100', '"target-features"="+wavefrontsize64"', true],
    ['gfx1201', '"target-features"="+wavefrontsize64"', false],
  ])('on %s %s, ds.bpermute may read two lanes at one address: %s', async (cpu, tail, expected) => {
    const body = '%x = call i32 @llvm.amdgcn.ds.bpermute(i32 %u, i32 %u)';
    expect(await isDivergent(body, { cpu, tail })).toBe(expected);
  });

  it.each([
    ['%r = freeze <4 x i32> <i32 0, i32 0, i32 -1, i32 8388608>', true],
    ['%r = freeze <4 x i32> <i32 -1, i32 -1, i32 -1, i32 131072>', false],
    ['%r = load <4 x i32>, ptr addrspace(4) null', true],
    ['%r = insertelement <4 x i32> zeroinitializer, i32 %u, i32 0', false],
    ['%r = insertelement <4 x i32> zeroinitializer, i32 %u, i32 3', true],
    ['%w = and i32 %u, 65535\n%r = insertelement <4 x i32> poison, i32 %w, i32 3', false],
    ['%r = bitcast <2 x i64> <i64 0, i64 36028797018963968> to <4 x i32>', true],
    ['%r = bitcast <2 x i64> <i64 0, i64 8388608> to <4 x i32>', false],
  ])("after %j, a buffer load may add the lane's number: %s", async (descriptor, expected) => {
    const load =
      '%x = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %r, i32 %u, i32 0, i32 0)';
    expect(await isDivergent(`${descriptor}\n${load}`)).toBe(expected);
  });

  it.each([
    [131072, false],
    [8388608, true],
  ])('reads the flags %i of make.buffer.rsrc', async (flags, expected) => {
    const body = `%r = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p0(ptr null, i16 0, i64 4, i32 ${flags})
      %x = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %r, i32 0, i32 0, i32 0)`;
    expect(await isDivergent(body)).toBe(expected);
  });

  it('knows where a flat pointer to private memory names its lane', async () => {
    const body = '%p = alloca i32, addrspace(5)\n%x = addrspacecast ptr addrspace(5) %p to ptr';
    expect(await isDivergent(body, { cpu: 'gfx1250' })).toBe(true);
    expect(await isDivergent(body, { cpu: 'gfx1201' })).toBe(false);
  });
});

describe('in MIR', () => {
  it.each([
    ['%x:_(s32) = COPY $vgpr0', true],
    ['%x:_(s32) = COPY $sgpr0', false],
    ['%x:vreg_1 = COPY %s', true],
    ['%x:_(s32) = G_LOAD %p(p1) :: (load (s32), addrspace 1)', false],
    ['%x:_(s32) = G_ZEXTLOAD %p(p1) :: (load (s8), addrspace 5)', true],
    ['%x:_(s32) = G_LOAD %p(p1)', true],
    ['%x:_(s32) = G_ATOMICRMW_ADD %p(p1), %p :: (load store monotonic (s32), addrspace 1)', true],
    ['%x:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.workitem.id.x)', true],
    ['%x:vgpr_32 = V_MOV_B32_e32 1, implicit $exec', false],
    ['%x:vgpr_32 = V_MBCNT_LO_U32_B32_e64 -1, 0, implicit $exec', true],
    ['%x:vgpr_32 = SCRATCH_LOAD_DWORD_ST 0, 0, implicit $exec', true],
    [
      '%x:vgpr_32 = BUFFER_LOAD_DWORD_OFFSET $sgpr0_sgpr1_sgpr2_sgpr3, 0, 0, 0, 0, implicit $exec :: (load (s32), addrspace 5)',
      true,
    ],
    ['INLINEASM &"", 0, 10, def %x:vgpr_32', true],
    ['INLINEASM &"", 0, 10, def %x:sreg_32', false],
    ['%x:vgpr_32 = V_SET_INACTIVE_B32 0, 1, 0, 2, %s, implicit $exec', true],
    ['%x:_(s32) = G_AMDGPU_BUFFER_LOAD %p, 0, 0, 0 :: (load (s32), addrspace 8)', true],
    ['%x:vgpr_32 = BUFFER_LOAD_DWORD_OFFSET %s, 0, 0, 0, 0 :: (load (s32), addrspace 8)', true],
    ['%x:vgpr_32 = BUFFER_LOAD_DWORD_OFFSET %s, 0, 0, 0, 0 :: (load (s32), addrspace 1)', false],
    ['%x:_(s32) = G_INTRINSIC_CONVERGENT intrinsic(@llvm.amdgcn.wave.shuffle), %v, %p', false],
    ['%x:_(s32) = G_INTRINSIC_CONVERGENT intrinsic(@llvm.amdgcn.wave.shuffle), %p, %v', true],
    ['%x:vgpr_32 = NOT_YET_INVENTED', true],
  ])('%s is divergent: %s', async (line, expected) => {
    const lines = [
      '%p:_(p1) = G_IMPLICIT_DEF',
      '%s:sreg_64 = S_MOV_B64 5',
      '%v:_(s32) = COPY $vgpr0',
      line,
    ];
    const text = `---\nname: f\nbody: |\n  bb.0:\n${lines.map((part) => `    ${part}\n`).join('')}...\n`;
    const [{ func, facts }] = await analyse(text, { name: 'f.mir', target });
    expect(facts.isDivergent(func.blocks[0].last)).toBe(expected);
  });
});
