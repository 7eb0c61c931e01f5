import { totalVgprs } from '../../isa/syntax-facts.js';
import { REGISTER_COUNTS, registersEnd } from '../syntax/count-symbols.js';
import type { AsmOperand } from '../types.js';
import type { Program, Section } from './program.js';

export function namesRegisterCount(text: string): boolean {
  return text.includes('.next_free_') || text.includes('gpr_count');
}

/** Works out those symbols when one is asked for, looking at each instruction once. */
export class RegisterCounts {
  private readonly values = new Map<string, number>();
  /** How many items of each section are counted. */
  private readonly counted = new Map<Section, number>();
  /** The sections that may have grown since. */
  private readonly visited = new Set<Section>();
  private kernelStart = 0;
  private current: Section | undefined = undefined;

  constructor(private readonly program: Program) {}

  enter(section: Section): void {
    this.visited.add((this.current = section));
  }

  get(name: string): bigint {
    this.catchUp();
    const { chip } = this.program;
    const value = this.values.get(name) ?? 0;
    if (name !== '.kernel.vgpr_count' || chip === undefined) return BigInt(value);
    return BigInt(totalVgprs(chip, this.values.get('.kernel.agpr_count') ?? 0, value));
  }

  set(name: string, value: number): void {
    this.catchUp();
    this.values.set(name, value);
  }

  /** The `.kernel` counts start again with each `.amdgpu_hsa_kernel`. */
  startKernel(time: number): void {
    this.kernelStart = time;
    for (const name of this.values.keys()) if (name.startsWith('.kernel')) this.values.delete(name);
  }

  private catchUp(): void {
    for (const section of this.visited) {
      for (const item of section.items.slice(this.counted.get(section))) {
        if (item.kind !== 'instruction') continue;
        const { operands, dual } = item.provisionalCopy().decoded;
        for (const operand of [...operands, ...(dual?.operands ?? [])])
          this.count(operand, item.time);
      }
      this.counted.set(section, section.items.length);
      if (section !== this.current) this.visited.delete(section);
    }
  }

  private count(operand: AsmOperand, time: number): void {
    for (const [name, file] of REGISTER_COUNTS) {
      if (time < this.kernelStart && name.startsWith('.kernel')) continue;
      this.values.set(name, Math.max(this.values.get(name) ?? 0, registersEnd([operand], file)));
    }
  }
}
