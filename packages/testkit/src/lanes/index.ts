export { constantValue, evaluateScalar, type LaneValue } from './evaluate.js';
export { generateKernel, type KernelOptions } from './generate.js';
export { generateIdKernel, type IdKernel, type IdKernelOptions } from './generate-ids.js';
export type { WavePlace } from './launch.js';
export { findDisagreements, type Disagreements, type LaneOptions } from './simulate.js';
