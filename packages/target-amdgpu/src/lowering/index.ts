export { bitcodeFormats } from './bitcode.js';
export { settingsObeyedBy } from './replaced-passes.js';
export { startLowering } from './lowering.js';
export { mendMirForLlc } from './mend-mir.js';
