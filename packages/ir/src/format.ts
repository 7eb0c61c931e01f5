// For the authors of formats. Passes need none of this.
export { BaseBlock, BaseFunction, BaseInstruction } from './model/base.js';
export { SpanInterner } from './source/interner.js';
export { applySplices, type Splice } from './source/splice.js';
export { LineEdits } from './source/line-edits.js';
