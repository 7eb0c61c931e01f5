export { generateResourceKernel, type ResourceKernelOptions } from './generate.js';
export { runLlvmWave, type LlvmWaveOptions, type LlvmWaveRun } from './wave.js';
