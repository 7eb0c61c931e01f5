import { expertRows } from './expert.js';
import { forwardingRows } from './forwarding.js';
import { gcnRows } from './gcn.js';
import { mfmaRows } from './mfma.js';
import { rdnaRows } from './rdna.js';
import { replayRows } from './replay.js';
import type { HazardSetting, Row } from './row.js';
import { sgprReuseRows } from './sgpr-reuse.js';
import { shiftAmountRows } from './shift-amount.js';

/** Where wait states are counted, a wave issues on every fourth cycle. */
export const CYCLES_PER_WAIT_STATE = 4;

/** Whether the code, not the hardware, counts the wait states. */
export function countsWaitStates({ chip }: Pick<HazardSetting, 'chip'>): boolean {
  return chip.generation < 10;
}

/** Every pair of instructions that this chip does not keep apart by itself. */
export function hazardRowsOf(setting: HazardSetting): Row[] {
  const tables = countsWaitStates(setting)
    ? [gcnRows, mfmaRows, shiftAmountRows, replayRows]
    : [rdnaRows, forwardingRows, sgprReuseRows, expertRows, replayRows];
  return tables.flatMap((table) => table(setting));
}

/** The most wait states that one `s_nop` gives. The hardware ignores its operand's higher bits. */
export function longestNop({ generation }: HazardSetting['chip']): number {
  return generation < 8 ? 8 : 16;
}
