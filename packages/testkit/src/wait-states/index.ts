export { generateWaitStateProgram, type WaitStateProgram } from './generate.js';
export { simulateWaitStates } from './simulate.js';
