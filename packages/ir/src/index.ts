export * from './capabilities/costs.js';
export * from './capabilities/builder.js';
export * from './capabilities/counters.js';
export * from './capabilities/divergence.js';
export * from './capabilities/exec-effects.js';
export * from './capabilities/hazards.js';
export * from './capabilities/instructions.js';
export * from './capabilities/kernels.js';
export * from './capabilities/memory-accesses.js';
export * from './capabilities/occupancy.js';
export * from './capabilities/register-flow.js';
export * from './capabilities/resources.js';
export * from './capabilities/scalar-steps.js';
export * from './capabilities/scalar-unit.js';
export * from './capabilities/source-edits.js';
export * from './capabilities/values.js';
export * from './diagnostic.js';
export * from './graph/index.js';
export * from './llvm/index.js';
export * from './measurements/gather.js';
export type * from './measurements/measurements.js';
export * from './mir/index.js';
export * from './model/model.js';
export * from './pipeline/contents.js';
export * from './pipeline/explain.js';
export type { Narrowing } from './pipeline/narrowing.js';
export { planPipeline, type PipelineStep } from './pipeline/plan.js';
export * from './pipeline/read.js';
export { repairOf, type TextEdit } from './pipeline/repair.js';
export { ruleCatalog, type DeclaredRule, type RuleCatalog } from './pipeline/rule-catalog.js';
export type { PassOutcome } from './pipeline/run-pass.js';
export {
  ExitStatus,
  statusOf,
  type Examination,
  type InputRequest,
  type PipelineObserver,
  type PipelineRequest,
  type PipelineResult,
} from './pipeline/request.js';
export { runPipeline } from './pipeline/run.js';
export { isSuppressed } from './pipeline/suppression.js';
export type * from './plugin/container.js';
export type * from './plugin/format.js';
export type * from './plugin/lowering.js';
export type * from './plugin/options.js';
export * from './plugin/pass.js';
export {
  API_VERSION,
  manifestOf,
  type Plugin,
  type PluginManifest,
  type PluginSource,
} from './plugin/plugin.js';
export * from './plugin/registry.js';
export type * from './plugin/rule.js';
export * from './plugin/target.js';
export { decodeText, encodeText, type Encoding } from './source/encoding.js';
export * from './source/source-file.js';
export { didYouMean } from './suggest.js';
export type { Splice } from './source/splice.js';
