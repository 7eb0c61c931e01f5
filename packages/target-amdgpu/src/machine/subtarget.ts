import {
  GpucError,
  type Capability,
  type Instruction,
  type Module,
  type Subtarget,
  type TargetSpec,
} from '@gpuc/ir';
import { parseTargetId, type Chip } from '../isa/chips.js';
import { chipFor } from '../isa/triples.js';
import { createInstructions, type AmdgpuInstructions } from './describe/index.js';
import { opcodeInfo, type OpcodeInfo } from '../isa/opcodes/index.js';
import { waveSizeInCode } from './wave-size.js';

/** What the providers of capabilities know of the chip and the module. */
export interface AmdgpuSubtarget extends Subtarget {
  readonly module: Module;
  /** Throws a `GpucError` that asks for `--mcpu` if no chip is named. */
  readonly chip: Chip;
  /** The chip, for facts that can do without one. */
  readonly namedChip: Chip | undefined;
  /** From the features, else from the code's use of exec and vcc, else the chip's default. */
  readonly waveSize: 32 | 64;
  /** The `instructions` capability, with each description's `OpcodeInfo`. */
  readonly instructions: AmdgpuInstructions;
  /** Whether the target id or the features turn it on or off; undefined if they don't say. */
  feature(name: string): boolean | undefined;
  /** The facts of a machine instruction's opcode. */
  opcodeInfo(instruction: Instruction): OpcodeInfo;
}

/** Offers a capability: its name and version, and how to build it for a subtarget. */
export interface Provider {
  readonly capability: { readonly name: string; readonly version: number };
  create(subtarget: AmdgpuSubtarget): unknown;
}

export class ConfiguredSubtarget implements AmdgpuSubtarget {
  readonly spec: TargetSpec;
  readonly namedChip: Chip | undefined;
  private readonly features = new Map<string, boolean>();
  private readonly created = new Map<Provider, unknown>();
  private readonly infos: (OpcodeInfo | undefined)[] = [];
  private cachedWaveSize: 32 | 64 | undefined;
  private cachedInstructions: AmdgpuInstructions | undefined;

  constructor(
    spec: TargetSpec,
    readonly module: Module,
    private readonly providers: readonly Provider[],
  ) {
    const { chip: named, features } = parseTargetId(spec.cpu ?? '');
    const chip = chipFor(spec.triple, named);
    const all = [...features, ...(spec.features?.split(',') ?? [])].map((text) => text.trim());
    for (const text of all) this.setFeature(text.replace(/^[+-]/, ''), !text.startsWith('-'));
    this.namedChip = chip;
    const joined = all.filter(Boolean).join(',');
    this.spec = { triple: spec.triple, cpu: chip?.name, features: joined || undefined };
  }

  get chip(): Chip {
    if (this.namedChip !== undefined) return this.namedChip;
    const message = `'${this.module.source.name}' does not say which chip it is for`;
    throw new GpucError('target', `${message}; name a chip with --mcpu, such as --mcpu=gfx942`);
  }

  get waveSize(): 32 | 64 {
    return (this.cachedWaveSize ??= this.findWaveSize());
  }

  get instructions(): AmdgpuInstructions {
    return (this.cachedInstructions ??= createInstructions(this));
  }

  feature(name: string): boolean | undefined {
    return this.features.get(name);
  }

  opcodeInfo(instruction: Instruction): OpcodeInfo {
    const { infos } = this;
    const { opcodeId } = instruction;
    while (infos.length <= opcodeId) infos.push(undefined);
    return (infos[opcodeId] ??= opcodeInfo(instruction.opcode));
  }

  capability<Facts>({ name, version }: Capability<Facts>): Facts | undefined {
    const provider = this.providers.find(
      ({ capability }) => capability.name === name && capability.version === version,
    );
    if (provider === undefined) return undefined;
    if (!this.created.has(provider)) this.created.set(provider, provider.create(this));
    return this.created.get(provider) as Facts | undefined;
  }

  private setFeature(name: string, on: boolean): void {
    this.features.set(name, on);
    if (on && name === 'wavefrontsize32') this.features.set('wavefrontsize64', false);
    if (on && name === 'wavefrontsize64') this.features.set('wavefrontsize32', false);
  }

  private findWaveSize(): 32 | 64 {
    const sizes = this.namedChip?.waveSizes;
    if (sizes?.length === 1) return sizes[0];
    if (this.feature('wavefrontsize64') === true) return 64;
    if (this.feature('wavefrontsize32') === true) return 32;
    return waveSizeInCode(this.module) ?? sizes?.[0] ?? 64;
  }
}
