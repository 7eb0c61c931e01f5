import { API_VERSION, builderCapability, runPipeline } from '@gpuc/ir';
import waitcnt from '@gpuc/pass-waitcnt';
import amdgpu from '@gpuc/target-amdgpu';
import { describe, expect, it } from 'vitest';
import { describeWithLlvm } from '../../../../test/support/llvm.js';
import { mir } from '../builder/support.js';
import { errorOf, idlePass, outputOf } from './support.js';

/** A pass that puts the lines ahead of each store. */
const inserting = (lines, rest) =>
  idlePass('insert', 'machine', {
    run(func, context) {
      const code = func.blocks.flatMap((block) => block.instructions);
      for (const store of code.filter(({ opcode }) => opcode.startsWith('GLOBAL_STORE'))) {
        context.capability(builderCapability).insertBefore(store, ...lines);
      }
    },
    ...rest,
  });
const UNWAITED = ['s_memtime s[20:21]', 'v_mov_b32 v20, s20'];

const run = (name, content, passes, pass, rest = {}) =>
  runPipeline({
    plugins: [amdgpu, waitcnt, { apiVersion: API_VERSION, passes: [pass] }],
    input: { name, content },
    target: { cpu: 'gfx942' },
    passes,
    ...rest,
  });

describe('an edit to MIR that gpuc wrote', () => {
  // Its store lacks a wait, which is no fault of any edit.
  const BODY = `bb.0:
  liveins: $vgpr0, $sgpr0_sgpr1
  $vgpr1 = GLOBAL_LOAD_DWORD_SADDR $sgpr0_sgpr1, $vgpr0, 0, 0, implicit $exec
  GLOBAL_STORE_DWORD_SADDR $vgpr0, $vgpr1, $sgpr0_sgpr1, 0, 0, implicit $exec
  S_ENDPGM 0`;
  const edit = (place, lines, passes = 'insert', rest = {}) =>
    run('k.mir', `# gpuc: llc resumes ${place}\n${mir(BODY)}`, passes, inserting(lines), rest);

  it.each(['after si-insert-waitcnts', 'before post-RA-hazard-rec'])(
    'may not leave a wait missing %s',
    async (place) => {
      const { rule, notes } = errorOf(await edit(place, UNWAITED));
      expect(rule).toBe('unsafe-edit');
      expect(notes.at(-1).message).toMatch(/pass 'insert' .* ran after si-insert-waitcnts/);
    },
  );

  it('may leave its waits to llc, if that has yet to place them', async () => {
    expect(outputOf(await edit('before si-insert-waitcnts', UNWAITED))).toContain('S_MEMTIME');
  });

  it('is not blamed for a wait that the input lacks', async () => {
    const lines = [UNWAITED[0], 's_waitcnt lgkmcnt(0)', UNWAITED[1]];
    expect(outputOf(await edit('after si-insert-waitcnts', lines))).toContain('S_MEMTIME');
  });

  it('may leave its waits to a later waitcnt, which no bisection skips', async () => {
    const mayRun = (pass) => pass !== 'waitcnt';
    const result = await edit('after si-insert-waitcnts', UNWAITED, 'insert,waitcnt', { mayRun });
    expect(outputOf(result)).toMatch(/S_MEMTIME.*\n.*S_WAITCNT/);
  });
});

describeWithLlvm('an edit while llc is paused', () => {
  const IR = `target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  store i32 1, ptr addrspace(1) %p
  ret void
}`;
  const lower = (passes, pass) => run('k.ll', IR, passes, pass, { emit: 'asm' });

  it('gets its waits from llc', async () => {
    const assembly = outputOf(await lower('insert', inserting(UNWAITED)));
    expect(assembly).toMatch(/s_memtime.*\n\s*s_waitcnt/);
  });

  it.each([
    ['waitcnt,insert', undefined],
    ['insert', { follows: 'si-mode-register' }],
  ])('is refused if it comes too late for them: %s', async (passes, placement) => {
    expect(errorOf(await lower(passes, inserting(UNWAITED, { placement }))).rule).toBe(
      'unsafe-edit',
    );
  });
});
