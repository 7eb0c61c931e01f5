export { constantValue, evaluateScalar, type LaneValue } from './evaluate.js';
export { generateKernel, type KernelOptions } from './generate.js';
export { findDisagreements, type Disagreements, type LaneOptions } from './simulate.js';
