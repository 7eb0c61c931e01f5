export {
  compareWithBytes,
  type BytesFault,
  type BytesOptions,
  type BytesReport,
} from './compare.js';
export {
  generateAssembly,
  type AssemblyOptions,
  type GeneratedAssembly,
} from './generate/index.js';
export type { BytesFaultKind } from './judge.js';
