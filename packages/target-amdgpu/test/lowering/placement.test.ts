import { expect, it } from 'vitest';
import { describeWithLlvm } from '../../../../test/support/llvm.js';
import { early, errorOf, idlePass, kernel, late, llc, lower, outputOf } from './support.js';

const IR = `target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(3) %p, i32 %n) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = getelementptr i32, ptr addrspace(3) %p, i32 %lane
  %second = getelementptr i32, ptr addrspace(3) %first, i32 8
  %a = load i32, ptr addrspace(3) %first
  %b = load i32, ptr addrspace(3) %second
  %inside = icmp ult i32 %a, %b
  br i1 %inside, label %then, label %end
then:
  store i32 %lane, ptr addrspace(3) %first
  br label %end
end:
  ret void
}`;

const replacing = (name, level) => idlePass(`my-${name}`, level, { placement: { replaces: name } });
const following = (name, level) =>
  idlePass(`after-${name.replace(',', '')}`, level, { placement: { follows: name } });
const noMerging = replacing('si-load-store-opt', 'machine-ssa');
const noWaits = replacing('si-insert-waitcnts', 'machine');
const noRemoval = replacing('si-pre-emit-peephole', 'machine');
const assemble = async (passes, ...rest) => outputOf(await lower(IR, 'gfx900', passes, ...rest));

/** The llc runs that a pipeline makes on its way, each as its start and stop flags. */
async function stretchesOf(passes) {
  const stretches = [];
  const onCommand = (command) => {
    if (command.includes('-debug-pass=Arguments')) return;
    stretches.push(command.filter((a) => /^-st(art|op)/.test(a)));
  };
  await assemble(passes, { onCommand, emit: 'none' });
  return stretches.filter((flags) => flags.length > 0).map((flags) => flags.join(' '));
}

describeWithLlvm("a pass's place in llc", () => {
  it("changes nothing when LLVM's own passes still run", async () => {
    const assembly = await assemble([early, late]);
    expect(assembly).toBe(llc(IR, 'gfx900'));
    expect(assembly).toMatch(/ds_read2_b32[^]*s_waitcnt/);
    expect(assembly).not.toMatch(/s_cbranch_execz/);
  });

  it('gets past names that llc prints without their quotes', async () => {
    const slot = '%"größe (x), \'y\'"';
    const ir = IR.replaceAll('%then', '%"then (so)"').replace(
      'then:',
      `"then (so)":\n${slot} = alloca i32, addrspace(5)\nstore volatile i32 1, ptr addrspace(5) ${slot}`,
    );
    const code = (assembly) => assembly.replace(/\s*;.*/g, '');
    const assembly = outputOf(await lower(ir, 'gfx900', [early, late]));
    expect(code(assembly)).toBe(code(llc(ir, 'gfx900')));
  });

  it('leaves out the passes that are replaced', async () => {
    expect(await assemble([noMerging, noWaits, noWaits])).not.toMatch(/ds_read2|s_waitcnt/);
  });

  it.each([
    ['alone', [noRemoval]],
    ['after the waits', [noWaits, noRemoval]],
    ['before the waits', [noRemoval, noWaits]],
  ])('keeps llc from removing a branch when that is replaced %s', async (_, passes) => {
    const assembly = await assemble(passes);
    expect(assembly).toMatch(/s_cbranch_execz/);
    expect(assembly).not.toMatch(/ASMSTART|gpuc/);
  });

  it('pauses once for neighbours, and can follow a later run of a pass', async () => {
    const passes = [following('machine-cse,1', 'machine-ssa'), early, late, noWaits, late];
    expect(await stretchesOf([...passes, following('post-RA-hazard-rec', 'machine')])).toEqual([
      '-stop-after=machine-cse,1',
      '-start-after=machine-cse,1 -stop-before=si-insert-waitcnts',
      '-start-after=si-insert-waitcnts -stop-after=post-RA-hazard-rec',
    ]);
  });

  it('shows a check the code with its waits', async () => {
    const check = idlePass('check', 'machine', { check: true });
    expect(await stretchesOf([check])).toEqual(['-stop-after=si-insert-waitcnts']);
  });

  it('goes on from MIR that an earlier run wrote', async () => {
    const mir = await assemble([noWaits], { emit: undefined });
    const assembly = outputOf(await lower(mir, undefined, [], { name: 'kernel.mir' }));
    expect(assembly).toMatch(/ds_read2_b32/);
    expect(assembly).not.toMatch(/s_waitcnt/);
  });

  it('gives atomics their cache controls if the MIR is from just before that', async () => {
    const mir = llc(kernel('flat.ll'), 'gfx942', '-stop-before=si-memory-legalizer');
    const assembly = outputOf(await lower(mir, undefined, [], { name: 'kernel.mir' }));
    expect(assembly).toMatch(/buffer_wbl2[^]*flat_atomic_add[^]*buffer_inv/);
  });

  it('takes MIR to the place that a pass asks for', async () => {
    const mir = await assemble([], { emit: 'mir' });
    const assembly = outputOf(await lower(mir, undefined, [noMerging], { name: 'kernel.mir' }));
    expect(assembly).toMatch(/ds_read_b32[^]*s_waitcnt/);
  });

  it.each([
    [[following('post-RA-hazard-rec', 'machine'), noWaits], /put 'my-si-insert-waitcnts' ahead of/],
    [[following('si-insert-waitcnt', 'machine')], /does not run.*'si-insert-waitcnts'/],
    [[following('virtregrewriter', 'machine')], /can't pause between register allocation/],
    [[following('structurizecfg', 'machine')], /can't pause before instruction selection/],
    [[following('si-wqm', 'machine')], /can't pause there/],
    [[following('livestacks', 'machine')], /can't pause there/],
    [[replacing('machine-scheduler', 'machine')], /would also skip .*si-wqm/],
    [[following('machine-sink', 'machine')], /at level 'machine-ssa'; it runs on machine/],
  ])('refuses what it cannot honour: %#', async (passes, message) => {
    expect(errorOf(await lower(IR, 'gfx900', passes)).message).toMatch(message);
  });

  it.each(['prologepilog', 'phi-node-elimination,0', 'branch-relaxation'])(
    'refuses MIR from after %s',
    async (pass) => {
      const stop = pass === 'prologepilog' ? `-stop-before=${pass}` : `-stop-after=${pass}`;
      const result = await lower(llc(IR, 'gfx1100', stop), undefined, [], { name: 'kernel.mir' });
      expect(errorOf(result).message).toMatch(/some other point/);
    },
  );
});
