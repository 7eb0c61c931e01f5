export { bitcodeFormats } from './bitcode.js';
export { startLowering } from './lowering.js';
export { mendMirForLlc } from './mend-mir.js';
