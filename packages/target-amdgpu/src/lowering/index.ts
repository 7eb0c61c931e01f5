import type { Format, Target } from '@gpuc/ir';

export const bitcodeFormats: readonly Format[] = [];
export const startLowering: Target['startLowering'] = undefined;
