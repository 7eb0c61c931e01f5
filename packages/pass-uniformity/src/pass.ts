/**
 * Finds the values that may differ between the lanes of a wave, and why. It changes nothing.
 *
 *     %id = call i32 @llvm.amdgcn.workitem.id.x()     ; divergent: a source
 *     %low = icmp ult i32 %id, 16                     ; divergent: data
 *     br i1 %low, label %then, label %join
 *     ...
 *     %x = phi i32 [ 1, %then ], [ 2, %entry ]        ; divergent: a join of that branch
 *
 * "Uniform" is a promise and "divergent" only a possibility: without `finer`, the analysis knows no
 * arithmetic, and looks at one function at a time. The target names the sources.
 */
import {
  definePass,
  instructionsCapability,
  isLlvmFunction,
  type AnalysisContext,
  type Func,
  type Pass,
  type PassContext,
} from '@gpuc/ir';
import { explainRegister } from './allocated/explain-register.js';
import { analyseAllocated } from './allocated/index.js';
import { nameOfMirRegister } from './allocated/mir-spelling.js';
import { explainLateUse, explainSources, explainVerdict, findVerdict } from './explain.js';
import { FinerAnalysis } from './finer/index.js';
import { printAllocated, printSsa } from './print/layout.js';
import { rankAlone, rankByChains } from './rank.js';
import { cycleAnnotations, resultOf, valueAnnotations } from './report.js';
import { ssaAnalysis, type SsaUniformity } from './ssa/ssa-uniformity.js';

type Context = PassContext<{ readonly finer: boolean }>;

/** By a step's own options, so that it serves that one step, in which nothing is edited. */
const finerAnalyses = new WeakMap<Context['options'], FinerAnalysis>();

function chosenSsaOf(func: Func, context: Context): SsaUniformity | undefined {
  const { options } = context;
  if (!options.finer || !isLlvmFunction(func)) return ssaOf(context);
  const analysis =
    finerAnalyses.get(options) ?? new FinerAnalysis(context.targetSpec.workGroupSize);
  finerAnalyses.set(options, analysis);
  return analysis.of(func, context);
}

function ssaOf(context: AnalysisContext): SsaUniformity | undefined {
  return context.level === 'machine' ? undefined : context.analysis(ssaAnalysis);
}

export const uniformityPass: Pass = definePass({
  name: 'uniformity',
  summary: 'Finds which values differ between lanes, and why',
  levels: ['llvm', 'machine-ssa', 'machine'],
  options: {
    finer: {
      type: 'flag',
      summary: 'In LLVM IR, also prove uniform what LLVM cannot, such as the index of the wave',
      default: false,
    },
  },
  analyses: [ssaAnalysis],

  run(func, context) {
    const ssa = chosenSsaOf(func, context);
    const findings = ssa ?? analyseAllocated(func, context);
    const { values, divergent } = findings.counts();
    context.count('values', values);
    context.count('divergent values', divergent);
    const { results, annotations } = context.wants;
    if (!results && !annotations) return;
    const verdicts = findings.verdicts();
    if (results) context.result(resultOf(func, verdicts, ssa?.propagation));
    if (!annotations) return;
    const cycles = ssa ? cycleAnnotations(ssa.propagation) : [];
    for (const annotation of [...valueAnnotations(verdicts), ...cycles])
      context.annotate(annotation);
  },

  summarize: ({ values = 0, 'divergent values': divergent = 0 }) =>
    `${divergent} of ${values} ${values === 1 ? 'value' : 'values'} divergent`,

  print(func, context) {
    const ssa = chosenSsaOf(func, context);
    return ssa
      ? printSsa(func, ssa)
      : printAllocated(func, analyseAllocated(func, context).verdicts());
  },

  explain(func: Func, value, context) {
    const ssa = ssaOf(context);
    const allocated = ssa ? undefined : analyseAllocated(func, context);
    const verdicts = (ssa ?? allocated)?.verdicts() ?? [];
    if (value !== undefined) {
      const name =
        (allocated && nameOfMirRegister(func, value, context.capability(instructionsCapability))) ??
        value;
      const ofRegister = allocated && explainRegister(func, name, allocated, context);
      if (ofRegister !== undefined) return ofRegister;
      const verdict = findVerdict(verdicts, name);
      if (verdict === undefined) return undefined;
      const use = ssa?.divergentUserOf(verdicts.indexOf(verdict));
      return use === undefined
        ? explainVerdict(func, verdict)
        : explainLateUse(func, verdict, verdicts[use]);
    }
    const sources = rankByChains(verdicts);
    return explainSources(func, ssa ? rankAlone(ssa, verdicts, sources) : sources, sources.length);
  },
});
