// Finds the arguments that every caller passes uniform. All of them are assumed to be at first, so
// that recursion proves itself, and each that some call contradicts is struck out. A caller is
// analysed again only when it has lost an argument of its own.
import type { LlvmFunction, LlvmInstruction, LlvmModule, LlvmValue } from '@gpuc/ir';
import type { Uniformity } from '../ssa/ssa-uniformity.js';
import { findCallSites } from './call-sites.js';

/** For each function, the indices of those arguments. */
export type UniformArguments = ReadonlyMap<LlvmFunction, ReadonlySet<number>>;

export interface CallerAnalysis {
  /** Whether the function can be analysed, and runs only in the lanes that called it. */
  covers(func: LlvmFunction): boolean;
  analyse(func: LlvmFunction, uniformArguments: ReadonlySet<number>): Uniformity;
}

export function findUniformArguments(
  module: LlvmModule,
  analysis: CallerAnalysis,
): UniformArguments {
  const covered = new Set(module.functions.filter((func) => analysis.covers(func)));
  const uniform = new Map<LlvmFunction, Set<number>>();
  const callsIn = new Map<LlvmFunction, { call: LlvmInstruction; callee: LlvmFunction }[]>();
  for (const [callee, calls] of findCallSites(module)) {
    if (!covered.has(callee) || !calls.every(({ block }) => covered.has(block.function))) continue;
    // A `byval` argument is not the caller's pointer, but that of a copy.
    const passed = callee.arguments.filter(({ attributes }) => !attributes.has('byval'));
    uniform.set(callee, new Set(passed.map(({ index }) => index)));
    for (const call of calls) {
      const made = callsIn.get(call.block.function) ?? [];
      callsIn.set(call.block.function, made);
      made.push({ call, callee });
    }
  }

  const pending = new Set(callsIn.keys());
  // A set's iterator also visits what is added on the way.
  for (const caller of pending) {
    pending.delete(caller);
    const facts = analysis.analyse(caller, uniform.get(caller) ?? new Set());
    for (const { call, callee } of callsIn.get(caller) ?? []) {
      const indices = uniform.get(callee);
      for (const index of indices ?? []) {
        if (!facts.isDivergentUse(call, index) && !isUndefined(call.operands[index])) continue;
        indices?.delete(index);
        if (callsIn.has(callee)) pending.add(callee);
      }
    }
  }
  return uniform;
}

/** Nothing is written to the argument's register then, so each lane keeps what it had. */
function isUndefined(value: LlvmValue): boolean {
  if (value.kind !== 'constant') return false;
  return value.form === 'undef' || value.form === 'poison' || value.operands.some(isUndefined);
}
