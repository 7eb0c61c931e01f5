import {
  API_VERSION,
  type Analysis,
  type AnalysisContext,
  type DivergenceRules,
  type Func,
  type LlvmFunction,
  type Plugin,
} from '@gpuc/ir';
import { atAnyLevel } from './allocated/analysis.js';
import { FinerAnalysis } from './finer/index.js';
import { uniformityPass } from './pass.js';
import { ssaAnalysis, SsaUniformity, type Uniformity } from './ssa/ssa-uniformity.js';

export { registerUniformityAnalysis, type RegisterUniformity } from './allocated/analysis.js';
export { idleUsesOfIds } from './finer/index.js';
export type { Uniformity };

/** List it in `analyses`. In allocated code it does not tell an instruction's operands apart. */
export const uniformityAnalysis: Analysis<Uniformity> = atAnyLevel(ssaAnalysis);

/**
 * Starts the analysis of `uniformity<finer>` on one module, by what the file itself promises.
 * A function's verdicts depend on its
 * callers, so the host can't cache them: ask about every function before editing any. List
 * `uniformityAnalysis` in `analyses`.
 */
export function finerUniformity(): (func: LlvmFunction, context: AnalysisContext) => Uniformity {
  const analysis = new FinerAnalysis();
  return (func, context) => analysis.of(func, context);
}

/** The usual analysis by rules of the caller's own, to see what an edit would make uniform. */
export function uniformityUnder(func: Func, rules: DivergenceRules): Uniformity {
  return new SsaUniformity(func, rules);
}

const plugin: Plugin = { apiVersion: API_VERSION, passes: [uniformityPass] };

export default plugin;
