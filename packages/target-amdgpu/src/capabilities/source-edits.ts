import { sourceEditsCapability } from '@gpuc/ir';
import type { CodeModule } from '../asm/module.js';
import { isAsmModule } from '../asm/types.js';
import type { Provider } from '../machine/subtarget.js';

export const sourceEditsProvider: Provider = {
  capability: sourceEditsCapability,
  create: ({ module }) => (isAsmModule(module) ? (module as CodeModule).editor : undefined),
};
