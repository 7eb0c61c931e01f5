import { sourceEditsCapability, type Format } from '@gpuc/ir';
import type { Provider } from '../subtarget.js';

export const assemblyFormats: readonly Format[] = [];

export const sourceEditsProvider: Provider = {
  capability: sourceEditsCapability,
  create: () => undefined,
};
