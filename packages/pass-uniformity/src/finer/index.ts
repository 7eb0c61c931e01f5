// The finer analysis of LLVM IR. It spreads divergence as the usual one does, from fewer sources
// and along fewer uses.
import {
  divergenceCapability,
  type AnalysisContext,
  type Divergence,
  type DivergenceRules,
  type FinerRules,
  type LlvmFunction,
  type LlvmValue,
} from '@gpuc/ir';
import { ssaAnalysis, SsaUniformity, type Uniformity } from '../ssa/ssa-uniformity.js';
import { findUniformArguments, type UniformArguments } from './arguments.js';
import { isLocalToModule } from './call-sites.js';
import { IdArithmetic } from './id-arithmetic.js';

/** What it learns of a module's calls it keeps, so it is of no use after an edit to any function. */
export class FinerAnalysis {
  private readonly byTarget = new Map<Divergence, UniformArguments>();

  /** `workGroupSize` serves for kernels that require none. */
  constructor(private readonly workGroupSize?: readonly number[]) {}

  of(func: LlvmFunction, context: AnalysisContext): SsaUniformity {
    const divergence = context.capability(divergenceCapability);
    const uniformArguments = isLocalToModule(func)
      ? this.uniformArgumentsBeside(func, divergence).get(func)
      : undefined;
    const usual = context.analysis(ssaAnalysis);
    return this.refine(func, divergence.rulesFor(func), usual, uniformArguments);
  }

  /** For the functions that have the same target as `func`, since `divergence` serves no others. */
  private uniformArgumentsBeside(func: LlvmFunction, divergence: Divergence): UniformArguments {
    const { cpu, features } = func.targetSpec;
    const found =
      this.byTarget.get(divergence) ??
      findUniformArguments(func.module, {
        covers: (other) =>
          other.targetSpec.cpu === cpu &&
          other.targetSpec.features === features &&
          divergence.rulesFor(other).finer?.().turnsLanesOn === false,
        analyse: (caller, assumed) => {
          const rules = divergence.rulesFor(caller);
          return this.refine(caller, rules, new SsaUniformity(caller, rules), assumed);
        },
      });
    this.byTarget.set(divergence, found);
    return found;
  }

  private refine(
    func: LlvmFunction,
    rules: DivergenceRules,
    usual: Uniformity,
    uniformArguments: ReadonlySet<number> | undefined,
  ): SsaUniformity {
    const finer = rules.finer?.(this.workGroupSize);
    if (finer === undefined) return new SsaUniformity(func, rules);
    const { uniformGiven } = new IdArithmetic(func, finer);
    return new SsaUniformity(func, rules, {
      isUniformArgument: (index) => uniformArguments?.has(index) ?? false,
      inputsOf(instruction) {
        if (!usual.isDivergent(instruction)) return undefined;
        const deciding = finer.decidingOperands(instruction);
        const follows = (): boolean =>
          instruction.opcode === 'phi' || rules.instruction(instruction).kind === 'operands';
        return deciding && follows()
          ? deciding.map((index) => instruction.operands[index])
          : uniformGiven.get(instruction);
      },
      // The compiler fills them in only where it sees that the phi is uniform. Elsewhere a lane that
      // came without a value keeps what its register held.
      fillsUndefined: (phi) => !usual.isDivergent(phi),
    });
  }
}

/** The instructions that take an id, but in which the whole work-group's ids make no difference. */
export function idleUsesOfIds(func: LlvmFunction, rules: FinerRules): ReadonlySet<LlvmValue> {
  return new Set(new IdArithmetic(func, rules, Infinity).uniformGiven.keys());
}
