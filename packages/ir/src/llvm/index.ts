import { GpucError } from '../diagnostic.js';
import type { TextFormat } from '../plugin/format.js';

export const llvmFormat: TextFormat = {
  name: 'llvm',
  extensions: ['.ll'],
  recognises: () => false,
  read: () => {
    throw new GpucError('input', 'this format has no reader yet');
  },
};
