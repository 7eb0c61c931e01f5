import { GpucError, wholeFile, type Module } from '@gpuc/ir';
import {
  FENCE_PASS,
  LOAD_STORE_PASS,
  PASSES_AFTER_WAITS,
  WAIT_PASS,
  type PassOrder,
  type Point,
} from './pass-order.js';

const STAMP = /^# gpuc: llc resumes (before|after) (\S+)/m;
const STAMP_LINE = /^# gpuc: llc resumes .*/m;
/** What is gone by the time that waits are placed. That frame size means "not yet laid out". */
const TOO_EARLY =
  /^ +(?:.*= )?(?:[a-z-]+ )*(?:COPY|ADJCALLSTACKUP|SI_SPILL_[SVA]+\d+_SAVE) |^ +maxCallFrameSize: +4294967295/m;
/** What only later passes add. */
const TOO_LATE = /^ +(?:S_CLAUSE|S_DELAY_ALU) /m;
/** What is gone by the time that loads and stores are merged. */
const UNSELECTED = /^ +(?:.*= )?(?:[a-z-]+ )*(?:G_[A-Z_]+|LIFETIME_START) /m;
const ORDERED_ACCESS =
  /ATOMIC_FENCE| :: .*\b(?:volatile|non-temporal|monotonic|acquire|release|acq_rel|seq_cst)\b/;

/** Marks MIR with its place in llc's pipeline, so that a later run can go on from there. */
export function stampMir(mir: string, point: Point, order: PassOrder): string {
  const stamp = `# gpuc: llc resumes ${order.describe(point)}`;
  return STAMP_LINE.test(mir) ? mir.replace(STAMP_LINE, stamp) : `${stamp}\n${mir}`;
}

export function isStamped(mir: string): boolean {
  return STAMP.test(mir);
}

/** Only waits count: whatever wait states an edit needs, the last pass of each lowering adds them. */
export function passesBehind({ format, source }: Module): string[] {
  const [, side, pass = ''] = (format === 'mir' && STAMP.exec(source.text)) || [];
  const hasWaits = pass === WAIT_PASS ? side === 'after' : PASSES_AFTER_WAITS.includes(pass);
  return hasWaits ? [WAIT_PASS] : [];
}

/** Where in llc's pipeline the user's MIR is from. Throws a `GpucError` if llc can't go on from it. */
export function originOfMir(module: Module, order: PassOrder): Point {
  const { text } = module.source;
  const stamp = STAMP.exec(text);
  if (stamp !== null) return order[stamp[1] === 'before' ? 'before' : 'after'](stamp[2]);
  const allocated = module.level === 'machine';
  const misplaced = allocated
    ? TOO_EARLY.test(text) || TOO_LATE.test(text)
    : UNSELECTED.test(text) || /^isSSA: +false/m.test(text);
  if (!misplaced) return order.before(allocated ? firstPassForAllocated(text) : LOAD_STORE_PASS);
  const stops = `-stop-before=${LOAD_STORE_PASS} or -stop-before=${WAIT_PASS}`;
  const message = `gpuc can finish MIR from llc ${stops}, but this is from some other point`;
  throw new GpucError('placement', message, wholeFile(module.source.name));
}

/**
 * Soft waits show that atomics and fences have been given their waits and cache controls. In doubt
 * that is done again, which can only make them stronger.
 */
function firstPassForAllocated(mir: string): string {
  return ORDERED_ACCESS.test(mir) && !/CNT_soft /.test(mir) ? FENCE_PASS : WAIT_PASS;
}
