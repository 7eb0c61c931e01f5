import {
  createSourceFile,
  GpucError,
  mirFormat,
  wholeFile,
  type LoweringRequest,
  type Module,
} from '@gpuc/ir';
import { Allocation } from './allocation.js';
import { addBranchGuards, removeBranchGuards, withoutPrintedGuards } from './branch-guards.js';
import { costBeside } from './call-masks.js';
import { restoreDescriptors } from './descriptors.js';
import { hasSameFrame, layoutsInRemarks } from './frames.js';
import type { Code, FinishOptions, Llc, Printed } from './llc.js';
import { nameNumberedFunctions } from './mend-ir.js';
import { originOfMir, stampMir } from './mir-origin.js';
import { LOAD_STORE_PASS, PEEPHOLE_PASS, START, WAIT_PASS, type Point } from './pass-order.js';
import { expectResumable } from './pause-points.js';
import { Placements } from './placement.js';
import { keepingLlvmsOwn } from './replaced-passes.js';
import { hasCountedSpills, type SpillCounts } from './spill-counts.js';
import { UnbrokenRun } from './unbroken-run.js';
import type { ToolRunner } from '../llvm/tool-runner.js';

const STOPS_AT_MIR = 'the run that allocated registers ended with MIR';

/** One module's way through llc, with a pause wherever one of gpuc's passes runs. */
export class Descent {
  private readonly placements: Placements;
  private readonly file: string;
  private readonly fromMir: boolean;
  /** Where the module is. */
  private point: Point;
  /** Where llc goes on from: one further if a pass has stood in for llc's next. */
  private resumption: Point;
  /** The first pass that has yet to run. */
  private nextPass: number;
  /** Set when the module first goes to llc. */
  private unbroken: UnbrokenRun | undefined;
  /** Set once llc has been asked to allocate registers. */
  private allocation: Allocation | undefined;

  /** The passes ahead of `firstPass` have already run on `module`, as it was read. */
  constructor(
    private readonly llc: Llc,
    private readonly runner: ToolRunner,
    private readonly request: LoweringRequest,
    module: Module,
    firstPass: number,
  ) {
    const passes = request.passes.map((pass) => keepingLlvmsOwn(pass, module, request.options));
    this.placements = new Placements(passes, llc.order, this.finishes);
    this.nextPass = firstPass;
    this.file = module.source.name;
    this.fromMir = module.format === 'mir';
    this.point = this.resumption = this.fromMir ? originOfMir(module, llc.order) : START;
    for (let index = 0; index < firstPass; index++) this.noteTurnOf(index);
  }

  async advanceTo(index: number, module: Module): Promise<Module> {
    const { order } = this.llc;
    const target = this.placements.pointFor(index, this.point, module.level);
    let reached = module;
    if (order.hasPassBetween(this.resumption, target)) {
      const mir = await this.runTo(this.leave(module), target);
      const stamped = stampMir(mir, this.placements.resumptionFrom(target, index), order);
      const source = createSourceFile(`${this.file} (MIR ${order.describe(target)})`, stamped);
      reached = mirFormat.read(source, this.request.options);
    }
    this.point = target;
    this.resumption = Math.max(this.resumption, target);
    this.noteTurnOf(index);
    this.nextPass = index + 1;
    const { name, levels } = this.request.passes[index];
    // Without a function, nothing shows the level.
    if (levels.includes(reached.level) || reached.functions.length === 0) return reached;
    const message = `pass '${name}' would run ${order.describe(target)}, where the code is at level '${reached.level}'; it runs on ${levels.join(' or ')}`;
    throw new GpucError('placement', message, wholeFile(this.file));
  }

  /** The first MIR at which every machine pass can still run. */
  async toMir(module: Module): Promise<string> {
    const { order } = this.llc;
    const point = order.before(LOAD_STORE_PASS);
    return stampMir(await this.runTo(this.leave(module), point), point, order);
  }

  async toAssembly(module: Module): Promise<string> {
    const { llc } = this;
    const options = { encodings: this.request.emit === 'obj' };
    if (this.resumption === START) {
      const code = { text: module.print(), point: START };
      return (await llc.finish(code, { ...options, ipra: true })).output;
    }
    let code = this.leave(module);
    const pause = this.lastPauseFor(code);
    if (pause > code.point) code = { text: await this.runTo(code, pause), point: pause };
    const isGuarded = this.placements.ownsBranches && code.point < llc.order.after(PEEPHOLE_PASS);
    if (isGuarded) code = { ...code, text: addBranchGuards(code.text) };
    const [{ output: finished, log }, unbroken, spills] = await Promise.all([
      this.finish(code, options),
      this.unbroken?.result(),
      this.spillCounts(code),
    ]);
    const output = isGuarded ? withoutPrintedGuards(finished) : finished;
    if (unbroken === undefined) return output;
    const reference = {
      assembly: unbroken.output,
      sameAllocation: this.allocation?.isUnbroken === true,
      mirDecides: this.fromMir,
      hasSameFrame: hasSameFrame(layoutsInRemarks(log), layoutsInRemarks(unbroken.log)),
      spills,
    };
    const restored = restoreDescriptors(output, reference, this.file);
    this.warnOfLostIpra(restored, unbroken.output);
    return restored;
  }

  private noteTurnOf(index: number): void {
    if (this.placements.replacesNext(index, this.point)) this.resumption = this.point + 1;
  }

  private get finishes(): boolean {
    return this.request.emit === 'asm' || this.request.emit === 'obj';
  }

  /** The module as llc will get it. The first time, the unbroken run starts alongside. */
  private leave(module: Module): Code {
    const printed = module.print();
    const text = this.fromMir ? printed.replaceAll('\r\n', '\n') : nameNumberedFunctions(printed);
    const code = { text, point: this.resumption };
    if (this.unbroken === undefined) {
      this.unbroken = new UnbrokenRun(this.llc, code);
      if (this.finishes) this.unbroken.start();
    }
    return code;
  }

  /** Where llc must still pause on its way to the end, though no pass runs there. */
  private lastPauseFor(code: Code): Point {
    const { order } = this.llc;
    const hasWaits = code.point >= order.after(WAIT_PASS);
    if (this.placements.ownsBranches && !hasWaits) return order.after(PEEPHOLE_PASS);
    return this.llc.canAllocate(code) ? order.after(WAIT_PASS) : code.point;
  }

  private async runTo(code: Code, stop: Point): Promise<string> {
    const { order } = this.llc;
    const peephole = order.before(PEEPHOLE_PASS);
    const removesBranches = order.passesBetween(code.point, stop).includes(PEEPHOLE_PASS);
    if (!this.placements.ownsBranches || !removesBranches) return this.runUnguarded(code, stop);
    // Guards would sway the passes that place waits and hazards, so they span as few as they can.
    const from = code.point >= order.after(WAIT_PASS) ? code.point : peephole;
    const text = addBranchGuards(await this.runUnguarded(code, from));
    const past = removeBranchGuards(await this.llc.toMir({ text, point: from }, peephole + 1));
    return this.runUnguarded({ text: past, point: peephole + 1 }, stop);
  }

  private async runUnguarded(code: Code, stop: Point): Promise<string> {
    const { llc } = this;
    if (!llc.order.hasPassBetween(code.point, stop)) return code.text;
    const allocates = code.point <= llc.order.allocationStart && stop > llc.order.allocationStart;
    const mir = await (allocates ? this.allocationOf(code).toMir(stop) : llc.toMir(code, stop));
    expectResumable(mir, stop, llc);
    return mir;
  }

  private async finish(code: Code, options: FinishOptions): Promise<Printed> {
    const { llc, allocation } = this;
    if (allocation !== undefined) return allocation.finish(code, options);
    if (code.point <= llc.order.allocationStart) return this.allocationOf(code).toEnd(options);
    await this.unbroken?.confirmSaves();
    return llc.finish(code, options);
  }

  private allocationOf(code: Code): Allocation {
    const unbroken = this.unbroken ?? new UnbrokenRun(this.llc, code);
    return (this.allocation = new Allocation(this.llc, code, unbroken, this.ipraObstacle()));
  }

  /** Checks, and passes that stand in for LLVM's own, bring in no registers; any other may. */
  private ipraObstacle(): string | undefined {
    if (!this.finishes) return STOPS_AT_MIR;
    const free = this.request.passes
      .slice(this.nextPass)
      .find(({ check, placement = {} }) => check !== true && !('replaces' in placement));
    return free && `pass '${free.name}' may change which registers a callee uses`;
  }

  private async spillCounts(last: Code): Promise<ReadonlyMap<string, SpillCounts> | undefined> {
    const { allocation, llc } = this;
    const isAllocated = last.point > llc.order.allocationStart;
    if (!isAllocated || allocation?.isUnbroken || !hasCountedSpills(last.text)) return undefined;
    if (allocation !== undefined) return allocation.spillCounts();
    this.runner.warn('MIR does not record spill counts, so the metadata gives 0', this.file);
    return undefined;
  }

  private warnOfLostIpra(assembly: string, unbroken: string): void {
    const { allocation } = this;
    const wasWritten = this.unbroken?.isGpucsMirWithCalls === true;
    const obstacle = allocation ? allocation.ipraObstacle : wasWritten ? STOPS_AT_MIR : undefined;
    const cost = obstacle && costBeside(assembly, unbroken);
    if (cost === undefined) return;
    const message = `${cost} as from llc alone; register allocation across calls suffers, since ${obstacle}`;
    this.runner.warn(message, this.file);
  }
}
