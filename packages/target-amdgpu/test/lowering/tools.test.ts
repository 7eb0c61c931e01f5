import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { describeWithLlvm, runTool } from '../../../../test/support/llvm.js';
import { findLlvmTool } from '../../src/llvm/find-tool.js';
import { errorOf, kernel, late, lower, outputOf } from './support.js';

let root;
beforeEach(() => void (root = mkdtempSync(join(tmpdir(), 'gpuc tools '))));
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(root, { recursive: true });
});

function fakeLlc(folder, name, version, { target = 'amdgcn', otherwise = '' } = {}) {
  mkdirSync(join(root, folder), { recursive: true });
  const path = join(root, folder, name);
  const banner = `echo "LLVM version ${version}.0.0"; echo "    ${target} - a target"; exit`;
  writeFileSync(path, `#!/bin/sh\nif [ "$1" = --version ]; then ${banner}; fi\n${otherwise}\n`, {
    mode: 0o755,
  });
  return path;
}

describe.skipIf(process.platform === 'win32')("finding LLVM's tools", () => {
  beforeEach(() => {
    vi.stubEnv('PATH', [join(root, 'a'), join(root, 'b')].join(delimiter));
    vi.stubEnv('ROCM_PATH', join(root, 'rocm'));
    vi.stubEnv('GPUC_LLVM_PATH', '');
  });
  const found = (options?) => findLlvmTool('llc', 'this', options).path;

  it('prefers the flag, the variable, a versioned name, a bare name and ROCm, in that order', () => {
    expect(fakeLlc('rocm/llvm/bin', 'llc', 20)).toBe(found());
    expect(fakeLlc('a', 'llc', 22)).toBe(found());
    expect(fakeLlc('b', 'llc-22', 22)).toBe(found());
    vi.stubEnv('GPUC_LLVM_PATH', join(root, 'variable'));
    expect(fakeLlc('variable/bin', 'llc', 22)).toBe(found());
    expect(fakeLlc('flag', 'llc', 22)).toBe(found({ llvmPath: join(root, 'flag') }));
  });

  it('says why each candidate will not do, and what to install', async () => {
    fakeLlc('a', 'llc', 14);
    fakeLlc('b', 'llc-22', 22, { target: 'x86' });
    const result = await lower(kernel('flat.ll'), 'gfx942', [late]);
    expect(result.diagnostics).toHaveLength(1);
    expect(errorOf(result).notes.map(({ message }) => message)).toEqual([
      expect.stringMatching(/llc-22 lacks the AMDGPU target/),
      expect.stringMatching(/llc is from LLVM 14, which is too old/),
      expect.stringMatching(/apt-get install llvm-22/),
    ]);
  });

  it('does not look past a folder that the user named', () => {
    fakeLlc('a', 'llc', 22);
    expect(() => found({ llvmPath: join(root, 'typo') })).toThrow(/typo \(from --llvm-path\)/);
  });

  it('is not needed by a pipeline that lowers nothing', async () => {
    const result = await lower(kernel('flat.ll'), 'gfx942', [], { emit: undefined });
    expect(outputOf(result)).toBe(kernel('flat.ll'));
  });

  it('ends a tool when the run is cancelled', async () => {
    const pidFile = join(root, 'pid');
    const otherwise = `echo $$ > "${pidFile}"; exec "${process.execPath}" -e "setTimeout(() => {}, 60000)"`;
    fakeLlc('a', 'llc', 22, { otherwise });
    const controller = new AbortController();
    const run = lower(kernel('flat.ll'), 'gfx942', [late], { signal: controller.signal });
    const pid = () => (existsSync(pidFile) ? Number(readFileSync(pidFile, 'utf8')) : 0);
    await vi.waitUntil(pid, { timeout: 30_000 });
    controller.abort(new Error('cancelled'));
    await expect(run).rejects.toThrow('cancelled');
    expect(() => process.kill(pid(), 0)).toThrow(/ESRCH/);
  });
});

describeWithLlvm("using LLVM's tools", () => {
  it("shows llc's own error", async () => {
    const ir = kernel('flat.ll').replace(
      'ret void',
      'call void @llvm.amdgcn.s.barrier.signal(i32 -1)\nret void',
    );
    const { message, notes } = errorOf(await lower(ir, 'gfx942', [late]));
    expect(message).toMatch(/^llc (failed|was ended)/);
    expect(notes[0].message).toMatch(/Running pass .* on function .@flat/);
  });

  it('asks for a chip rather than guess one', async () => {
    expect(errorOf(await lower(kernel('flat.ll'), undefined, [late])).message).toMatch(/--mcpu/);
  });

  it("gives a target id's and the flags' features to every tool", async () => {
    const notes = async (target) => {
      const result = await lower(kernel('flat.ll'), '', [late], { emit: 'obj', target });
      return runTool('llvm-readelf-22', ['--notes', '-'], outputOf(result)).stdout;
    };
    expect(await notes({ cpu: 'gfx90a:xnack+' })).toMatch(/amdhsa--gfx90a:xnack\+/);
    expect(await notes({ cpu: 'gfx1100', features: '+wavefrontsize64' })).toMatch(/front_size: 64/);
  });

  it.each([
    ['llc', 'k.ll', kernel('flat.ll'), 'gfx940', 'asm'],
    ['llc', 'k.ll', 'define void @f() "target-cpu"="gfx941" { ret void }', 'gfx941', 'asm'],
    ['llvm-mc', 'k.s', 'k:\n v_add_f32 v0, v1, v2\n s_endpgm\n', 'gfx941', 'obj'],
  ])('refuses a chip that %s does not know', async (tool, name, text, chip, emit) => {
    const { message } = errorOf(await lower(text, chip, [], { name, emit }));
    expect(message).toBe(`${tool} from LLVM 22 does not know the chip '${chip}'`);
  });

  it('reads bitcode', async () => {
    const bitcode = spawnSync('opt-22', ['-o', '-', '-f'], { input: kernel('flat.ll') }).stdout;
    const result = await lower(bitcode, 'gfx942', [], { name: 'flat.bc', emit: undefined });
    expect(outputOf(result)).toMatch(/define amdgpu_kernel void @flat/);
    const cut = await lower(bitcode.subarray(0, 400), 'gfx942', [], { name: 'flat.bc' });
    expect(errorOf(cut).message).toMatch(/llvm-dis failed/);
  });

  it('assembles source with its includes and symbols', async () => {
    writeFileSync(join(root, 'end.inc'), 's_mov_b32 s0, VALUE\ns_endpgm\n');
    const options = { name: join(root, 'k.s'), emit: 'obj', symbols: { VALUE: '42' } };
    const object = outputOf(await lower('.include "end.inc"\n', 'gfx942', [], options));
    expect(runTool('llvm-objdump-22', ['-d', '-'], object).stdout).toMatch(/s_mov_b32 s0, 42/);
  });
});
