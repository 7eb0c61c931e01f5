export { generateWaitProgram, type LoopShape, type WaitProgramOptions } from './generate.js';
export { loosenEachWait, removeWaits, type LoosenedWait } from './mutate.js';
export { simulateWaits, type WaitHazard, type WaitHazardKind } from './simulate.js';
