import type { Format } from '@gpuc/ir';

export const assemblyFormats: readonly Format[] = [];
