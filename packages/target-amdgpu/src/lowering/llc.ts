import { countRealignedStacks, LAYOUT_REMARKS_FLAG } from './frames.js';
import { restoreFunctionOrder } from './function-order.js';
import { isOn, valueOfFlag } from './llc-flags.js';
import { dropUnreadableNames, mendMirForLlc } from './mend-mir.js';
import { NEW_MANAGER_VERSION, newManagerFlag, suitsNewManager } from './new-pass-manager.js';
import {
  FENCE_PASS,
  FRAME_PASS,
  listedPasses,
  LOAD_STORE_PASS,
  PassOrder,
  START,
  type Point,
} from './pass-order.js';
import { targetArguments, tripleFor, type ToolTarget } from './target-flags.js';
import type { ToolRunner } from '../llvm/tool-runner.js';

/** LLVM IR at `START`, and MIR at any other point. */
export interface Code {
  readonly text: string;
  readonly point: Point;
}

export interface Printed {
  readonly output: string;
  /** What llc wrote to standard error, such as the layouts of frames. */
  readonly log: string;
}

export interface FinishOptions {
  /** Allocates registers across calls, which is sound only in a run that sees every callee's end. */
  readonly ipra?: boolean;
  readonly encodings?: boolean;
}

const NO_IPRA = '-enable-ipra=false';

/** Runs stretches of llc's pipeline on one file's code. */
export class Llc {
  private constructor(
    private readonly runner: ToolRunner,
    private readonly flags: readonly string[],
    readonly file: string,
    readonly order: PassOrder,
  ) {}

  static async start(
    runner: ToolRunner,
    target: ToolTarget,
    userFlags: readonly string[],
    file: string,
  ): Promise<Llc> {
    // Every run needs the chip, or the descriptor changes.
    const flags = [
      `-mtriple=${tripleFor(runner.find('llc'), target)}`,
      ...targetArguments(target, target.addedFeatures),
      ...userFlags,
    ];
    const listing = [...flags, NO_IPRA, '-debug-pass=Arguments'];
    const { stderr } = await runner.run('llc', listing, '', file);
    return new Llc(runner, flags, file, new PassOrder(stderr));
  }

  /** Whether llc alone would allocate registers across calls. */
  get usesIpra(): boolean {
    return isOn(valueOfFlag(this.flags, 'enable-ipra') ?? 'true');
  }

  /** What llc runs when it is asked for just the pass after that point. */
  async passesRunAt(point: Point): Promise<string[]> {
    const span = [this.order.flag('start', point), this.order.flag('stop', point + 1)];
    return listedPasses((await this.run([NO_IPRA, '-debug-pass=Arguments', ...span], '')).log);
  }

  async toMir(code: Code, stop: Point): Promise<string> {
    const { output } = await this.resume(code, [NO_IPRA, this.order.flag('stop', stop)]);
    return dropUnreadableNames(output);
  }

  /** Whether `allocate` can start there. Later on, llc attaches passes to others unseen. */
  canAllocate({ text, point }: Code): boolean {
    const { order } = this;
    return (
      this.runner.find('llc').version === NEW_MANAGER_VERSION &&
      point !== START &&
      point <= order.after(LOAD_STORE_PASS) &&
      suitsNewManager(order.passesBetween(point, order.before(FRAME_PASS)), text)
    );
  }

  /** As `toMir` for a stretch through register allocation, but with all that llc alone would know. */
  async allocate(code: Code, stop: Point, ipra: boolean): Promise<string> {
    return dropUnreadableNames((await this.runNewManager(code, stop, ipra)).output);
  }

  /** Runs no pass but those that give each call its callee's registers. */
  async withCallMasks(mir: string): Promise<string> {
    return (await this.run(['-x=mir', newManagerFlag([], true), '-disable-verify'], mir)).output;
  }

  /** The functions as `allocate` has them just before their frames are laid out. */
  async beforeFrames(code: Code, stop: Point, ipra: boolean): Promise<string> {
    return (await this.runNewManager(code, stop, ipra, FRAME_PASS)).log;
  }

  finish({ text, point }: Code, options: FinishOptions = {}): Promise<Printed> {
    const code = { text: point === START ? text : countRealignedStacks(text), point };
    return this.resume(code, finishingFlags(options));
  }

  /** For the IR inside MIR, which llc's passes on IR have already been through. */
  finishEmbedded(ir: string): Promise<Printed> {
    return this.run([this.selectionFlag, ...finishingFlags({ ipra: true })], ir);
  }

  async embeddedToMir(ir: string, stop: Point): Promise<string> {
    const args = [this.selectionFlag, NO_IPRA, this.order.flag('stop', stop)];
    return (await this.run(args, ir)).output;
  }

  private get selectionFlag(): string {
    return `-start-before=${this.order.runs('irtranslator') ? 'irtranslator' : 'amdgpu-isel'}`;
  }

  private runNewManager(
    { text, point }: Code,
    stop: Point,
    ipra: boolean,
    printBefore?: string,
  ): Promise<Printed> {
    const passes = newManagerFlag(this.order.passesBetween(point, stop), ipra, printBefore);
    // The verifier need not run after the passes, since it does whenever llc reads MIR.
    const args = ['-x=mir', passes, '-disable-verify', ...(ipra ? [] : [NO_IPRA])];
    return this.run(args, this.readable(text, point));
  }

  private resume({ text, point }: Code, args: readonly string[]): Promise<Printed> {
    if (point === START) return this.run(args, text);
    return this.run(
      ['-x=mir', this.order.flag('start', point), ...args],
      this.readable(text, point),
    );
  }

  private readable(mir: string, point: Point): string {
    if (point < this.order.after(FENCE_PASS) && /ATOMIC_FENCE .* mmra !/.test(mir)) {
      const message = "llc can't read a fence's !mmra from MIR, so it orders every address space";
      this.runner.warn(message, this.file);
    }
    return mendMirForLlc(restoreFunctionOrder(mir));
  }

  private async run(args: readonly string[], input: string): Promise<Printed> {
    const { stdout, stderr } = await this.runner.run(
      'llc',
      [...this.flags, ...args],
      input,
      this.file,
    );
    return { output: stdout.toString(), log: stderr };
  }
}

function finishingFlags({ ipra, encodings }: FinishOptions): string[] {
  return [
    LAYOUT_REMARKS_FLAG,
    ...(ipra ? [] : [NO_IPRA]),
    ...(encodings ? ['-show-mc-encoding'] : []),
  ];
}
