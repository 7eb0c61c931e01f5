export { generateLdsKernel, type LdsKernel } from './generate.js';
export { ldsConflictsIn, type LdsConflict } from './conflicts.js';
export { runWorkGroup, type LdsEvent, type WorkGroupOptions } from './run.js';
