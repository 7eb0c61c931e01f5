// llc lists more passes than its -start and -stop flags know. It never stops at an analysis, and it
// attaches some passes to an earlier one, with which they run or are skipped. It says nothing of
// either, so each place that a pass names is first tried on an empty module.
import { GpucError, wholeFile, type Pass } from '@gpuc/ir';
import type { Llc } from './llc.js';
import { LOAD_STORE_PASS, PEEPHOLE_PASS, WAIT_PASS, type Point } from './pass-order.js';

const KNOWN_TO_PAUSE = [LOAD_STORE_PASS, WAIT_PASS, PEEPHOLE_PASS];
/** These end every run, wherever it stops. */
const ALWAYS_RUN = ['lazy-machine-block-freq', 'machine-opt-remark-emitter', 'stack-frame-layout'];

/** Throws a `GpucError` if llc would put the pass elsewhere, or leave out more than it replaces. */
export async function checkPausePoint(llc: Llc, { name, placement }: Pass): Promise<void> {
  if (placement === undefined) return;
  const replaces = 'replaces' in placement;
  const named = replaces ? placement.replaces : placement.follows;
  const point = llc.order.before(named, `pass '${name}'`);
  if (KNOWN_TO_PAUSE.includes(named) || llc.order.obstacleAt(point + 1) !== undefined) return;
  const run = (await llc.passesRunAt(point)).filter((each) => !ALWAYS_RUN.includes(each));
  const own = run.indexOf(named.split(',')[0]);
  if (own < 0) {
    const why = 'it is an analysis, or is attached to an earlier pass';
    const message = `pass '${name}' names LLVM's '${named}', but llc can't pause there: ${why}`;
    throw new GpucError('placement', message);
  }
  const attached = run.slice(own + 1);
  if (!replaces || attached.length === 0) return;
  const message = `pass '${name}' can't replace '${named}', since llc would also skip ${attached.join(', ')}; let it follow that pass instead`;
  throw new GpucError('placement', message);
}

/** Throws a `GpucError` if MIR that llc printed at that point lacks something that the code needs. */
export function expectResumable(mir: string, point: Point, { order, file }: Llc): void {
  // A long branch's distance is the value of a symbol, which MIR leaves out.
  if (!/S_GETPC_B64\w* post-instr-symbol/.test(mir)) return;
  const message = `llc can't pause ${order.describe(point)}, since MIR can't hold this module's long branches`;
  throw new GpucError('placement', message, wholeFile(file));
}
