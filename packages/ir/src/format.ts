// For the authors of formats. Passes need none of this.
export { BaseBlock, BaseFunction, BaseInstruction } from './model/base.js';
export { applySplices, type Splice } from './source/splice.js';
