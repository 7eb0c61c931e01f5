import type { Format, Target } from '@gpuc/ir';

export { mendMirForLlc } from './mend-mir.js';

export const bitcodeFormats: readonly Format[] = [];
export const startLowering: Target['startLowering'] = undefined;
