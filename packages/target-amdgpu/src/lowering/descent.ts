import {
  createSourceFile,
  GpucError,
  mirFormat,
  wholeFile,
  type LoweringRequest,
  type Module,
} from '@gpuc/ir';
import { addBranchGuards, removeBranchGuards } from './branch-guards.js';
import { restoreDescriptors, type Reference } from './descriptors.js';
import { restoreFunctionOrder } from './function-order.js';
import type { Code, Llc } from './llc.js';
import { embeddedIr, originOfMir, stampMir } from './mir-origin.js';
import { LOAD_STORE_PASS, PEEPHOLE_PASS, START, WAIT_PASS, type Point } from './pass-order.js';
import { Placements } from './placement.js';
import type { ToolRunner } from '../llvm/tool-runner.js';

const SPILLS = /^ +hasSpilled[SV]GPRs: +true/m;
const USES_STACK = /^ +stackSize: +[1-9]/m;
const ENTRY_POINT = /^\s*define [^@]*\b(?:amdgpu_(?:kernel|[vlhegpc]s)|spir_kernel) /m;

/** One module's way through llc, with a pause wherever one of gpuc's passes runs. */
export class Descent {
  private readonly placements: Placements;
  private readonly file: string;
  private readonly fromMir: boolean;
  /** Where the module is. */
  private point: Point;
  /** Where llc goes on from: one further if a pass has stood in for llc's next. */
  private resumption: Point;
  /** The assembly that llc gives without a pause, to check descriptors against. */
  private unbroken: Promise<string> | undefined;
  /** The code that llc allocated registers for, once it has. */
  private allocated: Code | undefined;

  /** The passes ahead of `firstPass` have already run on `module`, as it was read. */
  constructor(
    private readonly llc: Llc,
    private readonly runner: ToolRunner,
    private readonly request: LoweringRequest,
    module: Module,
    firstPass: number,
  ) {
    this.placements = new Placements(request.passes, llc.order);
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
      return llc.toAssembly({ text: module.print(), point: START }, options);
    }
    let code = this.leave(module);
    const pastPeephole = llc.order.after(PEEPHOLE_PASS);
    if (this.placements.ownsBranches && code.point < pastPeephole) {
      code = { text: await this.runTo(code, pastPeephole), point: pastPeephole };
    }
    const [assembly, reference] = await Promise.all([
      llc.toAssembly(code, options),
      this.reference(code),
    ]);
    return reference ? restoreDescriptors(assembly, reference, this.file) : assembly;
  }

  private noteTurnOf(index: number): void {
    if (this.placements.replacesNext(index, this.point)) this.resumption = this.point + 1;
  }

  /** The module as llc will get it. The first time, the unbroken run starts alongside. */
  private leave(module: Module): Code {
    const text = this.fromMir ? module.print().replaceAll('\r\n', '\n') : module.print();
    const { emit } = this.request;
    if (this.unbroken === undefined && (emit === 'asm' || emit === 'obj')) {
      this.unbroken = this.startUnbrokenRun(text);
      // If the paused run fails first, this one's end is of no interest.
      this.unbroken?.catch(() => undefined);
    }
    return { text, point: this.resumption };
  }

  private startUnbrokenRun(text: string): Promise<string> | undefined {
    if (!this.fromMir) return this.llc.toAssembly({ text, point: START });
    const ir = embeddedIr(restoreFunctionOrder(text));
    return ENTRY_POINT.test(ir) ? this.llc.selectToAssembly(ir) : undefined;
  }

  private async runTo(code: Code, stop: Point): Promise<string> {
    const { order } = this.llc;
    const peephole = order.before(PEEPHOLE_PASS);
    if (!this.placements.ownsBranches || code.point > peephole || stop <= peephole) {
      return this.runUnguarded(code, stop);
    }
    // Guards would sway the passes that place waits and hazards, so they span as few as they can.
    const from = code.point >= order.after(WAIT_PASS) ? code.point : peephole;
    const text = addBranchGuards(await this.runUnguarded(code, from));
    const past = removeBranchGuards(await this.llc.toMir({ text, point: from }, peephole + 1));
    return this.runUnguarded({ text: past, point: peephole + 1 }, stop);
  }

  private async runUnguarded(code: Code, stop: Point): Promise<string> {
    const { order } = this.llc;
    if (!order.hasPassBetween(code.point, stop)) return code.text;
    const { allocationStart } = order;
    if (code.point <= allocationStart && stop > allocationStart) this.allocated = code;
    return this.llc.toMir(code, stop);
  }

  private async reference(last: Code): Promise<Reference | undefined> {
    const { allocated, fromMir: mirDecides } = this;
    const assembly = await this.unbroken;
    if (assembly === undefined) return undefined;
    const direct = { assembly, sameAllocation: allocated?.point === START, mirDecides };
    const spills = SPILLS.test(last.text);
    if (allocated === undefined && spills) {
      this.runner.warn('MIR does not record spill counts, so the metadata gives 0', this.file);
    }
    if (allocated === undefined || direct.sameAllocation) return direct;
    if (!spills && !USES_STACK.test(last.text)) return direct;
    // An earlier pause changed what was allocated, so frames and spills need a run of their own.
    const own = restoreDescriptors(await this.llc.toAssembly(allocated), direct, this.file);
    return { assembly: own, sameAllocation: true, mirDecides };
  }
}
