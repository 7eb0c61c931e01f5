export { bitcodeFormats } from './bitcode.js';
export { settingsObeyedBy } from './replaced-passes.js';
export { startLowering } from './lowering.js';
export { passesBehind } from './mir-origin.js';
export { mendMirForLlc } from './mend-mir.js';
