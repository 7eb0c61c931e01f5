// Analyses of machine code after register allocation, which several passes share.
export type { MachineFacts } from './machine/facts.js';
export {
  hasRegister,
  scalarLiveness,
  type RegisterSet,
  type ScalarLiveness,
} from './machine/liveness.js';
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
  type LdsUncertainty,
  type UnfinishedLds,
  type WorkGroupFaults,
} from './machine/lds/index.js';
export type { LaneAccess, LdsWitness } from './machine/lds/collisions.js';
export type { Overrun, SkippedBarrier } from './machine/lds/trial.js';
export { assumedWorkGroup, describeBytes } from './machine/lds/wording.js';
