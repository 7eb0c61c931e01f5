// Analyses of machine code after register allocation, which several passes share.
export { freeRegisters, type FreeRegisters } from './machine/free-registers.js';
export type { MachineFacts } from './machine/facts.js';
export { hasRegister, type RegisterSet } from './machine/register-set.js';
export { scalarLiveness, type ScalarLiveness } from './machine/liveness.js';
export { liveness, type Liveness } from './machine/lanes/liveness.js';
export {
  reachingDefinitions,
  type Definitions,
  type ReachingDefinitions,
} from './machine/lanes/reaching-definitions.js';
export {
  registerValues,
  type LaneValues,
  type RegisterValues,
  type WaveState,
} from './machine/values/index.js';
export {
  ldsAnalysis,
  type LdsFacts,
  type LdsSite,
  type UnfinishedLds,
  type WorkGroupFaults,
} from './machine/lds/index.js';
export type { LaneAccess, LdsWitness } from './machine/lds/collisions.js';
export type { Overrun } from './machine/lds/overruns.js';
export type { SkippedBarrier } from './machine/lds/trial-run.js';
export type { LdsUncertainty } from './machine/lds/uncertainty.js';
export { assumedWorkGroup, describeBytes } from './machine/lds/wording.js';
