export * from './bytes/index.js';
export * from './file-tests/index.js';
export * from './lanes/index.js';
export * from './llvm-wave/index.js';
export * from './machine-wave/index.js';
export * from './ssa-machine/index.js';
export * from './waits/index.js';
export * from './random.js';
