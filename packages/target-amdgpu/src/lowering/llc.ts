import { restoreFunctionOrder } from './function-order.js';
import { countRealignedStacks, dropUnreadableNames, mendMirForLlc } from './mend-mir.js';
import { listedPasses, PassOrder, START, type Point } from './pass-order.js';
import { targetArguments, type ToolTarget } from './target-flags.js';
import type { ToolRunner } from '../llvm/tool-runner.js';

/** LLVM IR at `START`, and MIR at any other point. */
export interface Code {
  readonly text: string;
  readonly point: Point;
}

/** Runs stretches of llc's pipeline on one file's code. */
export class Llc {
  private constructor(
    private readonly runner: ToolRunner,
    private readonly flags: readonly string[],
    private readonly file: string,
    readonly order: PassOrder,
  ) {}

  static async start(runner: ToolRunner, target: ToolTarget, file: string): Promise<Llc> {
    // Every run needs the chip, or the descriptor changes. What allocation learns of a callee's
    // registers does not survive MIR, and a pass may change them.
    const flags = [
      `-mtriple=${target.triple}`,
      ...targetArguments(target, target.addedFeatures),
      '-O2',
      '-enable-ipra=false',
    ];
    const { stderr } = await runner.run('llc', [...flags, '-debug-pass=Arguments'], '', file);
    return new Llc(runner, flags, file, new PassOrder(stderr));
  }

  /** What llc runs when it is asked for just the pass after that point. */
  async passesRunAt(point: Point): Promise<string[]> {
    const span = [this.order.flag('start', point), this.order.flag('stop', point + 1)];
    const args = [...this.flags, '-debug-pass=Arguments', ...span];
    return listedPasses((await this.runner.run('llc', args, '', this.file)).stderr);
  }

  async toMir(code: Code, stop: Point): Promise<string> {
    return dropUnreadableNames(await this.resume(code, [this.order.flag('stop', stop)]));
  }

  toAssembly({ text, point }: Code, { encodings = false } = {}): Promise<string> {
    const code = { text: point === START ? text : countRealignedStacks(text), point };
    return this.resume(code, encodings ? ['-show-mc-encoding'] : []);
  }

  /** For the IR inside MIR, which llc's passes on IR have already been through. */
  selectToAssembly(ir: string): Promise<string> {
    return this.run(['-start-before=amdgpu-isel'], ir);
  }

  private resume({ text, point }: Code, args: readonly string[]): Promise<string> {
    if (point === START) return this.run(args, text);
    const mir = restoreFunctionOrder(mendMirForLlc(text));
    return this.run(['-x=mir', this.order.flag('start', point), ...args], mir);
  }

  private async run(args: readonly string[], input: string): Promise<string> {
    const { stdout } = await this.runner.run('llc', [...this.flags, ...args], input, this.file);
    return stdout.toString();
  }
}
