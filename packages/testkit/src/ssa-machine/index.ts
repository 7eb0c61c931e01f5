export { generateMemoryBlock, type MemoryBlock, type MemoryBlockOptions } from './generate.js';
export { compareSsaRuns, runSsaBlock, type SsaRun } from './run.js';
