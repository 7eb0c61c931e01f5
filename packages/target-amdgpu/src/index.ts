import { API_VERSION, type Plugin } from '@gpuc/ir';
import { assemblyFormats } from './asm/index.js';
import { bitcodeFormats } from './lowering/index.js';
import { amdgpuTarget } from './target.js';

export * from './asm/types.js';
export { amdgpuTarget };

const plugin: Plugin = {
  apiVersion: API_VERSION,
  targets: [amdgpuTarget],
  formats: [...assemblyFormats, ...bitcodeFormats],
};

export default plugin;
