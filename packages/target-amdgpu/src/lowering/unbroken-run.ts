import {
  calleesThatMaySkipSaves,
  confirmSaves,
  surveyCalls,
  type CallSurvey,
} from './call-masks.js';
import { layoutsInRemarks, type Layouts } from './frames.js';
import { restoreFunctionOrder } from './function-order.js';
import type { Code, Llc, Printed } from './llc.js';
import { isStamped } from './mir-origin.js';
import { embeddedIr } from './mir-text.js';
import { START, WAIT_PASS } from './pass-order.js';

const ENTRY_POINT = /^\s*define [^@]*\b(?:amdgpu_(?:kernel|[vlhegpc]s)|spir_kernel) /m;

/** What llc alone makes of a module, which the paused run is held against. */
export class UnbrokenRun {
  /** The module's IR; for MIR, that inside it. */
  private readonly ir: string;
  private run: Promise<Printed> | undefined;
  private knownSurvey: CallSurvey | undefined;

  /** `code` is the module as it first goes to llc. */
  constructor(
    private readonly llc: Llc,
    private readonly code: Code,
  ) {
    this.ir = code.point === START ? code.text : embeddedIr(restoreFunctionOrder(code.text));
  }

  get survey(): CallSurvey {
    return (this.knownSurvey ??= surveyCalls(this.ir));
  }

  get isFromIr(): boolean {
    return this.code.point === START;
  }

  get skipsSaves(): boolean {
    return calleesThatMaySkipSaves(this.ir).length > 0;
  }

  get isGpucsMirWithCalls(): boolean {
    return !this.isFromIr && isStamped(this.code.text) && this.survey.calls > 0;
  }

  /** Lets it run beside the paused run. */
  start(): void {
    // If the paused run fails first, this one's end is of no interest.
    this.result().catch(() => undefined);
  }

  /** Undefined for MIR without a kernel or shader, which has no descriptor to compare. */
  async result(): Promise<Printed | undefined> {
    if (!this.isFromIr && !ENTRY_POINT.test(this.ir)) return undefined;
    return this.printed();
  }

  async layouts(): Promise<Layouts> {
    return layoutsInRemarks(this.ir === '' ? '' : (await this.printed()).log);
  }

  /** For allocated MIR. Throws a `GpucError` if a callee would destroy its callers' values. */
  async confirmSaves(): Promise<void> {
    const { llc, code, ir } = this;
    if (isStamped(code.text) || !this.skipsSaves) return;
    confirmSaves(code.text, await llc.embeddedToMir(ir, llc.order.before(WAIT_PASS)), llc.file);
  }

  private printed(): Promise<Printed> {
    const { llc, code, ir } = this;
    return (this.run ??= this.isFromIr ? llc.finish(code, { ipra: true }) : llc.finishEmbedded(ir));
  }
}
