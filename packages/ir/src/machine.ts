// Analyses of machine code after register allocation, which several passes share.
export type { MachineFacts } from './machine/facts.js';
export {
  hasRegister,
  scalarLiveness,
  type RegisterSet,
  type ScalarLiveness,
} from './machine/liveness.js';
