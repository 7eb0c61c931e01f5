import { GpucError } from '../diagnostic.js';
import type { TextFormat } from '../plugin/format.js';

export const mirFormat: TextFormat = {
  name: 'mir',
  extensions: ['.mir'],
  recognises: () => false,
  read: () => {
    throw new GpucError('input', 'this format has no reader yet');
  },
};
