export { generateMaskedKernel, type MaskedKernelOptions } from './generate.js';
export {
  haveSameEffects,
  runMachineWaves,
  type MachineWaveOptions,
  type MachineWaveRun,
} from './run.js';
