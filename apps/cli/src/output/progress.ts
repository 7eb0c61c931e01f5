import { stderr } from './streams.js';

export interface Progress {
  /** Takes the bar off the screen, so that other text can be written. */
  hide(): void;
  show(filesDone: number): void;
}

/** Draws at most this often, in milliseconds. */
const INTERVAL = 50;
const CLEAR_LINE = '\r\x1b[K';
const WIDTH = 24;

/** A bar on stderr if that is a terminal, and otherwise nothing. */
export function createProgress(total: number, wanted: boolean, unit = 'files'): Progress {
  const enabled = wanted && total > 1 && process.env.TERM !== 'dumb' && stderr.isTerminal;
  let shownAt: number | undefined;
  return {
    hide(): void {
      if (shownAt !== undefined) stderr.write(CLEAR_LINE);
      shownAt = undefined;
    },
    show(filesDone: number): void {
      if (!enabled || Date.now() - (shownAt ?? 0) < INTERVAL) return;
      const bar = '#'.repeat(Math.floor((WIDTH * filesDone) / total)).padEnd(WIDTH, '-');
      stderr.write(`${CLEAR_LINE}[${bar}] ${filesDone}/${total} ${unit}`);
      shownAt = Date.now();
    },
  };
}
