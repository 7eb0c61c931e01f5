// Uniformity of machine code after register allocation. Branches are scalar there, and divergence
// lives in exec, so a register is uniform at a read if the lanes that are on all got it from one
// execution of a uniform write:
//
//     v_mov_b32 v1, 0
//     s_and_saveexec_b64 s[0:1], vcc
//     v_mov_b32 v1, 1
//     v_add_u32 v2, v1, v1        ; uniform: every running lane wrote the 1
//     s_or_b64 exec, exec, s[0:1]
//     v_add_u32 v3, v1, v1        ; divergent: writes under two masks mix
//
// reaching.ts links reads to writes; masks.ts finds which exec masks lie within which; cover.ts,
// which lanes each value fills; spread.ts, what is divergent. A mask that has been through memory
// or a lane of a vector register is not recognised, so all that was written before it then mixes.
import {
  execEffectsCapability,
  firstRegister,
  instructionsCapability,
  rangesOverlap,
  type AnalysisContext,
  type Func,
  type Instruction,
  type RegisterRange,
} from '@gpuc/ir';
import type { Verdict } from '../verdict.js';
import { findValues } from './reaching.js';
import { Divergence } from './spread.js';
import type { Value } from './values.js';
import { collectVerdicts, reportedByInstruction } from './verdicts.js';

export interface AllocatedUniformity {
  /** Whether it defines a register that differs between the running lanes, or parts them in exec. */
  isDivergent(instruction: Instruction): boolean;
  /** Whether the lanes that run it may read different values, or bits of a mask, there. */
  isDivergentUse(instruction: Instruction, range: RegisterRange): boolean;
  /** False for a read that the analysis does not follow, which `isDivergentUse` assumes the worst of. */
  followsUse(instruction: Instruction, range: RegisterRange): boolean;
  counts(): { values: number; divergent: number };
  /** One for each register definition, in layout order, after the registers read on entry. */
  verdicts(): readonly Verdict[];
}

export function analyseAllocated(func: Func, context: AnalysisContext): AllocatedUniformity {
  const machine = {
    instructions: context.capability(instructionsCapability),
    effects: context.capability(execEffectsCapability),
  };
  const { values, entryValues, definitions } = findValues(func, machine);
  const divergence = new Divergence(values, entryValues);
  let byInstruction: Map<Instruction, Value[]> | undefined;
  let verdicts: Verdict[] | undefined;
  const valuesOf = (instruction: Instruction): Value[] =>
    (byInstruction ??= reportedByInstruction(values)).get(instruction) ?? [];
  const inputsIn = (instruction: Instruction, range: RegisterRange): Value['inputs'] =>
    valuesOf(instruction)
      .flatMap(({ inputs }) => inputs)
      .filter(({ register }) => register !== 0 && rangesOverlap(register, range));
  const defines = ({ results, writesExec, source }: Value): boolean =>
    results > 0 || writesExec || source !== undefined;

  return {
    isDivergent: (instruction) =>
      valuesOf(instruction).some((value) => defines(value) && divergence.isDivergent(value)),
    isDivergentUse(instruction, range) {
      const named = inputsIn(instruction, range);
      if (named.length > 0) return named.some((input) => divergence.isDivergentInput(input));
      return machine.instructions.isVectorRegister(firstRegister(range));
    },
    followsUse: (instruction, range) => inputsIn(instruction, range).length > 0,
    counts() {
      const divergent = divergence.discovered.reduce(addResults, 0);
      return { values: definitions, divergent };
    },
    verdicts: () => (verdicts ??= collectVerdicts(func, values, divergence, machine)),
  };
}

function addResults(sum: number, { results, writesExec }: Value): number {
  return results > 0 ? sum + results - Number(writesExec) : sum;
}
