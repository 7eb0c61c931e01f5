// Takes a module down to machine code with the user's llc, pausing it wherever one of gpuc's passes
// runs. `--passes=lsopt,waitcnt --emit=obj kernel.ll` becomes:
//
//   llc -stop-before=si-load-store-opt | lsopt
//     | llc -start-after=si-load-store-opt -stop-before=si-insert-waitcnts | waitcnt
//     | llc -start-after=si-insert-waitcnts | check descriptors | hazards | llvm-mc
import {
  GpucError,
  wholeFile,
  type FinishAssembly,
  type Lowering,
  type LoweringRequest,
  type Module,
  type OutputForm,
} from '@gpuc/ir';
import { assemble } from './assemble.js';
import { Descent } from './descent.js';
import { checkLlcFlags, valueOfFlag, VERSION_FLAG } from './llc-flags.js';
import { Llc } from './llc.js';
import { mendAssemblyForMc, withoutHintEncodings } from './mend-assembly.js';
import { checkPausePoint } from './pause-points.js';
import { toolTargetOf, type ToolTarget } from './target-flags.js';
import { ToolRunner } from '../llvm/tool-runner.js';

export function startLowering(request: LoweringRequest): Promise<Lowering> {
  return Promise.resolve(new LlvmLowering(request));
}

interface Started {
  readonly descent: Descent;
  readonly target: ToolTarget;
  readonly file: string;
}

class LlvmLowering implements Lowering {
  private readonly runner: ToolRunner;
  private started: Started | undefined;

  constructor(private readonly request: LoweringRequest) {
    this.runner = new ToolRunner(request);
  }

  async advanceTo(index: number, module: Module): Promise<Module> {
    const { descent } = await this.start(module, index);
    return descent.advanceTo(index, module);
  }

  async emit(
    form: OutputForm,
    module: Module,
    finish?: FinishAssembly,
  ): Promise<string | Uint8Array> {
    if (module.format !== 'llvm' && module.format !== 'mir') return this.emitAssembly(form, module);
    const { descent, target, file } = await this.start(module, this.request.passes.length);
    if (form === 'mir') return descent.toMir(module);
    let text = await descent.toAssembly(module);
    // Assembly has one chip, so no reader could tell which rules each function is under.
    if (finish !== undefined && target.otherChips.length === 0) {
      const features = module.functions.at(0)?.targetSpec.features;
      const sizes = features?.match(/[+-]wavefrontsize(32|64)|[+-]xnack/g)?.join();
      text = await finish(withoutHintEncodings(text), { cpu: target.chip, features: sizes });
    }
    if (form === 'asm') return text;
    return assemble(this.runner, { text: mendAssemblyForMc(text), file, target });
  }

  dispose(): void {
    this.runner.stop();
  }

  private async start(module: Module, firstPass: number): Promise<Started> {
    if (this.started !== undefined) return this.started;
    const { runner, request } = this;
    const file = module.source.name;
    const target = toolTargetOf(module, request.options.target);
    const { llcFlags = [] } = request.options;
    checkLlcFlags(llcFlags);
    if (request.emit === 'obj') expectOneChip(target, file);
    const llc = await Llc.start(runner, target, llcFlags, file);
    this.warnOfIgnoredVersion(module, llcFlags);
    for (const feature of target.ignoredFeatures) {
      runner.warn(`the file has its own setting, so the feature ${feature} is ignored`, file);
    }
    // A missing assembler should not come to light only after a long compilation.
    if (request.emit === 'obj') runner.find('llvm-mc');
    const descent = new Descent(llc, runner, request, module, firstPass);
    for (const pass of request.passes) await checkPausePoint(llc, pass);
    return (this.started = { descent, target, file });
  }

  private warnOfIgnoredVersion({ source }: Module, llcFlags: readonly string[]): void {
    const given = valueOfFlag(llcFlags, VERSION_FLAG);
    if (given === undefined) return;
    const stated = Number(/!"amdhsa_code_object_version", i32 (\d+)/.exec(source.text)?.[1]) / 100;
    if (Number.isNaN(stated) || stated === Number(given)) return;
    const message = `the file is for code object version ${stated}, so version ${given} is ignored`;
    this.runner.warn(message, source.name);
  }

  private emitAssembly(form: OutputForm, module: Module): Promise<Uint8Array> {
    const { options } = this.request;
    const file = module.source.name;
    if (form !== 'obj' || module.format !== 'asm') {
      const message = `--emit=${form} is not possible from the format '${module.format}'`;
      throw new GpucError('level', message, wholeFile(file));
    }
    const target = toolTargetOf(module, options.target);
    return assemble(this.runner, { text: module.print(), file, target }, options);
  }
}

function expectOneChip({ chip, otherChips }: ToolTarget, file: string): void {
  if (otherChips.length === 0) return;
  const message = `its functions are for different chips (${[chip, ...otherChips].join(', ')}), which one object can't hold`;
  throw new GpucError('target', message, wholeFile(file));
}
