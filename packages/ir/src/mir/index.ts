import { GpucError } from '../diagnostic.js';
import type { TextFormat } from '../plugin/format.js';
import type { SourceFile } from '../source/source-file.js';
import type { MirModule } from './types.js';

export * from './types.js';

export const mirFormat: TextFormat = {
  name: 'mir',
  extensions: ['.mir'],
  recognises: () => false,
  read: () => {
    throw new GpucError('input', 'this format has no reader yet');
  },
};

export function readMir(source: SourceFile): MirModule {
  throw new GpucError('input', 'this format has no reader yet', source.positionAt(0));
}
