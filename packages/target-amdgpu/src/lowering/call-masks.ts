// With interprocedural register allocation (IPRA), a call's register mask says what its callee really
// leaves alone, and an internal callee saves nothing. So a callee must not gain a register later.
import { GpucError, wholeFile } from '@gpuc/ir';
import {
  embeddedIr,
  fromIr,
  fromYaml,
  functionsOf,
  IR_NAME,
  mapFunctions,
  nameOf,
} from './mir-text.js';

const DEFINITION = new RegExp(String.raw`^ *define ([^@\n]*)@(${IR_NAME})\(`, 'gm');
const CALL = new RegExp(
  String.raw`\bcall [^@\n]*(?:@llvm\.amdgcn\.call\.whole\.wave[^@\n]*)?@(${IR_NAME})[(,)]`,
  'g',
);
const MASKED_CALL = new RegExp(String.raw`@(${IR_NAME}),[^@(\n]* CustomRegMask\(([^)]*)\)`, 'g');
const PLAIN_CALL = new RegExp(String.raw`(@(${IR_NAME}),[^@(\n]*) csr_\w+`, 'g');
/** Another definition may take the place of one with such a linkage, so llc assumes nothing of it. */
const REPLACEABLE = /\b(?:weak|linkonce|available_externally)/;
const CALL_MASK = / (?:csr_amdgpu|CustomRegMask)/;
const WRITTEN = /^[^=\n]* = |\b(?:implicit-)?def [^,\n]*/gm;

export interface CallSurvey {
  /** The calls of functions that the module defines. */
  readonly calls: number;
  /** Whether some function is internal, so that with IPRA it may save no registers. */
  readonly hasInternal: boolean;
}

export function surveyCalls(ir: string): CallSurvey {
  const definitions = [...ir.matchAll(DEFINITION)];
  const defined = new Set(definitions.map(([, , name]) => name));
  return {
    calls: [...ir.matchAll(CALL)].filter(([, name]) => defined.has(name)).length,
    hasInternal: definitions.some(([, words]) => /\b(?:internal|private)\b/.test(words)),
  };
}

/** Once llc has given this call its callee's registers, its mask names every register there is. */
export const CALL_OF_NOTHING = `--- |
  define void @nothing() { ret void }
  define void @caller() {
    call void @nothing()
    ret void
  }
...
---
name: nothing
body: |
  bb.0:
    SI_RETURN
...
---
name: caller
frameInfo: { hasTailCall: true }
body: |
  bb.0:
    SI_TCRETURN undef $sgpr0_sgpr1, @nothing, 0, csr_amdgpu
...
`;

/**
 * llc's parser counts every register that a call's mask gives up as used by the caller, for good,
 * and so SGPRs would be spilled to v40 where v3 is free. Each call whose mask llc is about to
 * replace gets `blank`, which gives up nothing. `hasBlankMask` must be asked of the result.
 */
export function blankCallMasks(mir: string, blank: string): string {
  const definitions = [...embeddedIr(mir).matchAll(DEFINITION)];
  const exact = definitions.filter(([, words]) => !REPLACEABLE.test(words));
  const waiting = new Set(exact.map(([, , name]) => fromIr(name)));
  const compiled = new Set<string>();
  return mapFunctions(mir, (document) => {
    const blanked = document.replace(PLAIN_CALL, (call, head: string, callee: string) =>
      compiled.has(fromIr(callee)) ? `${head} CustomRegMask(${blank})` : call,
    );
    if (waiting.has(nameOf(document))) compiled.add(nameOf(document));
    return blanked;
  });
}

/** The registers that the first such mask names; empty if there is none. */
export function firstCallMask(mir: string): string {
  return /CustomRegMask\(([^)]*)\)/.exec(mir)?.[1] ?? '';
}

/** Whether some call still gives up nothing, though its callee writes a register or makes a call. */
export function hasBlankMask(mir: string, blank: string): boolean {
  const functions = functionsOf(mir);
  return [...mir.matchAll(MASKED_CALL)].some(([, callee, mask]) => {
    if (mask !== blank) return false;
    const body = bodyOf(functions.get(fromIr(callee)));
    return body.match(WRITTEN) !== null || body.includes('csr_amdgpu');
  });
}

/**
 * A printed mask names every tuple of registers, in over a megabyte. The passes from the waits on
 * ask only about single registers and scalar pairs.
 */
export function shortenCallMasks(mir: string): string {
  const isNeeded = (name: string): boolean =>
    !/^\$(?:[va]gpr\d+_[va]gpr|sgpr\d+_sgpr\d+_|ttmp\d+_ttmp\d+_)/.test(name);
  const shortened = new Map<string, string>();
  return mir.replace(/(?<=CustomRegMask\()[^)]*/g, (mask) => {
    const short = shortened.get(mask) ?? mask.split(',').filter(isNeeded).join();
    shortened.set(mask, short);
    return short;
  });
}

/**
 * Throws a `GpucError` if a callee has come to write a register that its callers keep values in.
 * `allocated` is the MIR as allocation left it, and `edited` is what became `assembly`.
 */
export function confirmCallMasks(
  allocated: string,
  edited: string,
  assembly: string,
  file: string,
): void {
  const [before, after] = [functionsOf(allocated), functionsOf(edited)];
  const code = assemblyByFunction(assembly);
  const masks = new Map([...allocated.matchAll(MASKED_CALL)].map(([, name, mask]) => [name, mask]));
  for (const [spelled, mask] of masks) {
    const callee = fromIr(spelled);
    const [old, now] = [before, after].map((functions) => bodyOf(functions.get(callee)));
    const kept = new Set(mask.split(','));
    // One that it wrote from the start, and yet keeps, is saved and restored.
    const restored = registersWrittenIn(old);
    const lost = [...registersWrittenIn(now)].find((name) => kept.has(name) && !restored.has(name));
    let gain = lost && `write ${lost}`;
    if (now.split(CALL_MASK).length > old.split(CALL_MASK).length) gain ??= 'make another call';
    if (code.get(callee)?.includes('post_getpc')) gain ??= 'need registers for a long branch';
    if (gain === undefined) continue;
    const message = `'${callee}' came to ${gain} after its callers were told what it leaves alone, so no code is written`;
    const hint = { message: 'give -Xllc -enable-ipra=false, and callers will assume nothing' };
    throw new GpucError('placement', message, wholeFile(file), [hint]);
  }
}

function bodyOf(document = ''): string {
  return document.slice(document.search(/^body:/m));
}

/** Each single register, also of a tuple or with only a half written. */
function registersWrittenIn(body: string): Set<string> {
  const written = body.match(WRITTEN)?.join() ?? '';
  const names = written.match(/(?<=[$_])(?:[sva]gpr\d+|vcc|m0)/g) ?? [];
  return new Set(names.map((name) => `$${name}`));
}

function assemblyByFunction(assembly: string): Map<string, string> {
  const functions = assembly.split(/^\t\.type\t(?=.*,@function)/m).slice(1);
  const nameIn = (text: string): string => text.slice(0, text.indexOf(',@function'));
  return new Map(functions.map((text) => [fromYaml(nameIn(text)).replace(/^\.L/, ''), text]));
}

const SAVE = /SI_SPILL_S32_TO_VGPR|V_WRITELANE_B32|V_ACCVGPR_WRITE_B32|into %stack\./g;

/** The called, internal functions that cannot recurse: with IPRA they save no registers. */
export function calleesThatMaySkipSaves(ir: string): string[] {
  const called = new Set([...ir.matchAll(CALL)].map(([, name]) => name));
  const groups = ir.matchAll(/^ *attributes (#\d+) = .*\bnorecurse\b/gm);
  const marks = new Set(['norecurse', ...[...groups].map(([, id]) => id)]);
  return [...ir.matchAll(DEFINITION)]
    .filter(({ 1: words, 2: name, index }) => {
      if (!called.has(name) || !/\b(?:internal|private)\b/.test(words)) return false;
      const header = ir.slice(index, ir.indexOf('\n', index));
      return header.split(' ').some((word) => marks.has(word));
    })
    .map(([, , name]) => fromIr(name));
}

/**
 * An llc that is stopped early lets such callees skip their saves, but never gets to tell their
 * callers. Throws a `GpucError` if `mir` shows that, beside the same code made without IPRA.
 */
export function confirmSaves(mir: string, withoutIpra: string, file: string): void {
  const [given, safe] = [functionsOf(mir), functionsOf(withoutIpra)];
  const savesIn = (document = ''): number => document.match(SAVE)?.length ?? 0;
  for (const callee of calleesThatMaySkipSaves(withoutIpra)) {
    if (savesIn(given.get(callee)) >= savesIn(safe.get(callee))) continue;
    const message = `'${callee}' does not save the registers that its callers expect it to, so no code is written`;
    const hint = { message: 'an llc that stops early needs -enable-ipra=false' };
    throw new GpucError('placement', message, wholeFile(file), [hint]);
  }
}

/** What the function that suffers most needs beyond `wanted`; undefined if none needs more. */
export function costBeside(assembly: string, wanted: string): string | undefined {
  const [ours, theirs] = [resourcesIn(assembly), resourcesIn(wanted)];
  for (const unit of ['VGPRs', 'bytes of stack'] as const) {
    const rises = [...ours].flatMap(([name, resources]) => {
      const [from, to] = [theirs.get(name)?.[unit] ?? NaN, resources[unit]];
      return to > from ? [{ name, from, to }] : [];
    });
    const worst = rises.sort((a, b) => b.to - b.from - (a.to - a.from)).at(0);
    if (worst !== undefined) return `'${worst.name}' needs ${worst.to} ${unit}, not ${worst.from}`;
  }
  return undefined;
}

function resourcesIn(assembly: string): Map<string, Record<'VGPRs' | 'bytes of stack', number>> {
  return new Map(
    [...assemblyByFunction(assembly)].map(([name, text]) => [
      name,
      {
        VGPRs: Number(/^; NumVgprs: (\d+)$/m.exec(text)?.[1]),
        'bytes of stack': Number(/^; ScratchSize: (\d+)$/m.exec(text)?.[1]),
      },
    ]),
  );
}
