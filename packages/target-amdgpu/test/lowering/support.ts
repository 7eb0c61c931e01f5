import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { API_VERSION, definePass, runPipeline } from '@gpuc/ir';
import amdgpu from '@gpuc/target-amdgpu';
import { expect } from 'vitest';
import { runTool } from '../../../../test/support/llvm.js';

const folder = new URL('kernels/', import.meta.url);
export const kernelNames = readdirSync(folder).sort();
export const kernel = (name) => readFileSync(new URL(name, folder), 'utf8');

const modules = new URL('modules/', import.meta.url);
export const moduleNames = readdirSync(modules).sort();

/** A module with the target that its `RUN:` line gives, and what llc alone makes of it. */
export function sample(name) {
  const text = readFileSync(new URL(name, modules), 'utf8');
  const flags = /^; RUN: llc (.*)/.exec(text)[1].split(' ');
  const flag = (key) => flags.find((each) => each.startsWith(`-${key}=`))?.split('=')[1];
  const target = { triple: flag('mtriple'), cpu: flag('mcpu'), features: flag('mattr') };
  return {
    text,
    target,
    direct: (...more) => runTool('llc-22', [...flags, ...more], text).stdout,
    lowered: (passes, rest = {}) => lower(text, undefined, passes, { target, ...rest }),
  };
}

export const withoutComments = (assembly) => assembly.replace(/\s*;.*/g, '');

/** A pass that changes nothing unless it is given a `run`. */
export function idlePass(name, level, rest = {}) {
  return definePass({ name, summary: 'For tests', levels: [level], run() {}, ...rest });
}

/** They pause llc at the default places, and leave LLVM's own passes to run. */
export const early = idlePass('early', 'machine-ssa');
export const late = idlePass('late', 'machine');
/** At the same place as `late`, but known to leave the registers alone. */
export const lateCheck = idlePass('late-check', 'machine', {
  check: true,
  placement: { follows: 'si-memory-legalizer' },
});

export function lower(content, cpu, passes, { name = 'kernel.ll', ...rest } = {}) {
  return runPipeline({
    plugins: [amdgpu, { apiVersion: API_VERSION, passes: [...new Set(passes)] }],
    input: { name, content },
    passes: passes.map((pass) => pass.name).join(),
    target: { cpu },
    emit: 'asm',
    ...rest,
  });
}

export function outputOf({ diagnostics, output }) {
  expect(diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
  return output;
}

export function errorOf({ status, diagnostics, output }) {
  expect([status, typeof output]).toEqual([2, 'undefined']);
  return diagnostics.at(-1);
}

export function llc(ir, chip, ...args) {
  return runTool('llc-22', [`-mcpu=${chip}`, '-enable-ipra=false', ...args], ir).stdout;
}

export function llcObject(ir, chip) {
  const args = [`-mcpu=${chip}`, '-enable-ipra=false', '-filetype=obj'];
  return spawnSync('llc-22', args, { input: ir, maxBuffer: 2 ** 30 }).stdout;
}

/** The bytes of an object's kernel descriptors, and its metadata. */
export function launchFactsOf(object) {
  return runTool('llvm-readelf-22', ['--hex-dump=.rodata', '--notes', '-'], object).stdout;
}

const FROM_REGISTER_COUNTS =
  /next_free_|accum_offset|reserve_vcc|inst_pref_size|\.[sva]gpr_(spill_)?count|private_segment_fixed_size/;

/** The descriptors and metadata in assembly, less the register counts and what follows from them. */
export function interfaceOf(assembly) {
  const descriptors = assembly.match(/^\s*\.amdhsa_.*/gm);
  const metadata = assembly.slice(assembly.indexOf('.amdgpu_metadata')).split('\n');
  return [...descriptors, ...metadata].filter((line) => !FROM_REGISTER_COUNTS.test(line));
}
