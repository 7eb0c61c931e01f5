import { isGpucError } from '@gpuc/ir';
import {
  blankCallMasks,
  CALL_OF_NOTHING,
  confirmCallMasks,
  firstCallMask,
  hasBlankMask,
  shortenCallMasks,
} from './call-masks.js';
import { layoutsInMir, layoutsInRemarks, LocalBlocks } from './frames.js';
import type { Code, Printed, FinishOptions, Llc } from './llc.js';
import {
  FENCE_PASS,
  FRAME_PASS,
  LOAD_STORE_PASS,
  START,
  WAIT_PASS,
  type Point,
} from './pass-order.js';
import { countSpills, type SpillCounts } from './spill-counts.js';
import type { UnbrokenRun } from './unbroken-run.js';

/** llc reads and prints over a megabyte for each call's register mask. */
const MAX_MASKED_CALLS = 100;
/** A callable function for which llc has set registers aside, in case a branch is out of reach. */
const MAY_BRANCH_FAR = /^ +isEntryFunction: +false\n(?: .*\n)*? +longBranchReservedReg: +'\$/m;
const NEEDS_NEW_MANAGER = 'over a pause it takes LLVM 22, with every function optimised';
const PAUSED_NEARBY = `a pass runs between ${LOAD_STORE_PASS} and ${WAIT_PASS}`;

/** The stretch in which llc allocates registers and lays out frames, which loses most by a pause. */
export class Allocation {
  /** Why allocation across calls may have done worse than that of llc alone. */
  ipraObstacle: string | undefined;
  /** Whether it ran on from LLVM IR as llc alone would, so that frames and spills are llc's own. */
  isUnbroken = false;
  /** Runs the same stretch again, for the MIR from just before frames are laid out. */
  private repeat: (() => Promise<string>) | undefined;
  /** The result, if its calls rely on their callees' registers. */
  private masked: string | undefined;

  /** `pipelineObstacle` says why callers must not rely on their callees' registers, if so. */
  constructor(
    private readonly llc: Llc,
    private readonly code: Code,
    private readonly unbroken: UnbrokenRun,
    private readonly pipelineObstacle: string | undefined,
  ) {}

  private get wantsIpra(): boolean {
    return this.llc.usesIpra && this.unbroken.survey.calls > 0;
  }

  async toMir(stop: Point): Promise<string> {
    const { llc } = this;
    const selected = llc.order.before(LOAD_STORE_PASS);
    let { code } = this;
    const start = code.point === START ? selected : code.point;
    if (this.wantsIpra) this.ipraObstacle = this.findIpraObstacle(start, stop);
    const ipra = this.wantsIpra && this.ipraObstacle === undefined;
    if (code.point === START) {
      if (!ipra) {
        this.isUnbroken = !this.wantsIpra && !(llc.usesIpra && this.unbroken.survey.hasInternal);
        return this.plainly(code, stop);
      }
      code = { text: await llc.toMir(code, selected), point: selected };
    }
    const blocks = await LocalBlocks.hold(code.text, () => this.unbroken.layouts());
    const mir = await this.resume({ text: blocks.mir, point: code.point }, stop, ipra);
    blocks.confirm(() => layoutsInMir(mir), llc.file);
    return mir;
  }

  /** Runs to the end with no further pause, for where `Llc.allocate` is not to be had. */
  async toEnd(options: FinishOptions): Promise<Printed> {
    const { llc } = this;
    const { text, point } = this.code;
    const isEarly = point <= llc.order.after(LOAD_STORE_PASS);
    // The user's MIR may have a caller ahead of its callee, which would then skip its saves unseen.
    const ipra = isEarly && this.unbroken.isFromIr;
    if (this.wantsIpra) this.ipraObstacle = isEarly ? NEEDS_NEW_MANAGER : PAUSED_NEARBY;
    const blocks = await LocalBlocks.hold(text, () => this.unbroken.layouts());
    const finished = await llc.finish({ text: blocks.mir, point }, { ...options, ipra });
    blocks.confirm(() => layoutsInRemarks(finished.log), llc.file);
    return finished;
  }

  /** Finishes code that came from `toMir`. */
  async finish(code: Code, options: FinishOptions): Promise<Printed> {
    const { llc, masked } = this;
    const finished = await llc.finish(code, options);
    if (masked !== undefined) confirmCallMasks(masked, code.text, finished.output, llc.file);
    return finished;
  }

  /** Undefined if no pause has lost them. */
  async spillCounts(): Promise<ReadonlyMap<string, SpillCounts> | undefined> {
    return this.repeat && countSpills(await this.repeat());
  }

  private findIpraObstacle(start: Point, stop: Point): string | undefined {
    const { llc } = this;
    const { order } = llc;
    if (this.pipelineObstacle !== undefined) return this.pipelineObstacle;
    if (start > order.after(LOAD_STORE_PASS)) return PAUSED_NEARBY;
    if (order.hasPassBetween(stop, this.firstAfterMasks)) return PAUSED_NEARBY;
    if (!llc.canAllocate({ text: this.code.text, point: start })) return NEEDS_NEW_MANAGER;
    const isLarge = this.unbroken.survey.calls > MAX_MASKED_CALLS;
    return isLarge ? `the module has over ${MAX_MASKED_CALLS} calls` : undefined;
  }

  /** From here on, no pass needs the whole of a call's mask. */
  private get firstAfterMasks(): Point {
    return this.llc.order.after(FENCE_PASS);
  }

  private async resume(code: Code, stop: Point, ipra: boolean): Promise<string> {
    const { llc } = this;
    if (!llc.canAllocate(code)) return this.plainly(code, stop);
    let given = code;
    let blank = '';
    let mir: string;
    try {
      if (ipra) {
        blank = firstCallMask(await llc.withCallMasks(CALL_OF_NOTHING));
        if (blank !== '') given = { ...code, text: blankCallMasks(code.text, blank) };
      }
      mir = await llc.allocate(given, stop, ipra);
    } catch (error) {
      // llc's usual way may still succeed, and if not, its message is the one to show.
      if (!isGpucError(error)) throw error;
      if (ipra) this.ipraObstacle = "llc's new pass manager failed on this module";
      return this.plainly(code, stop);
    }
    const flaw = ipra ? flawOfMasks(mir, blank) : undefined;
    if (flaw !== undefined) {
      this.ipraObstacle = flaw;
      return this.resume(code, stop, false);
    }
    if (ipra && this.unbroken.skipsSaves) {
      this.ipraObstacle = 'after a pause, an internal callee still saves registers';
    }
    this.repeat = () => llc.beforeFrames(given, stop, ipra);
    return ipra ? (this.masked = shortenCallMasks(mir)) : mir;
  }

  private plainly(code: Code, stop: Point): Promise<string> {
    const { llc } = this;
    this.repeat = () => llc.toMir(code, llc.order.before(FRAME_PASS));
    return llc.toMir(code, stop);
  }
}

function flawOfMasks(mir: string, blank: string): string | undefined {
  if (hasBlankMask(mir, blank)) return "llc did not give some call its callee's registers";
  return MAY_BRANCH_FAR.test(mir) ? 'a long branch takes registers after the pause' : undefined;
}
