import { builderCapability, GpucError, isMirModule, rangesOverlap, registerRange } from '@gpuc/ir';
import type { Block, Builder, Func, Instruction, RegisterKind, RegisterPool } from '@gpuc/ir';
import type { RegisterRange } from '@gpuc/ir';
import { SCC } from '../../isa/registers.js';
import { isIndexingUnknown, maySkip, renamesRegisters } from '../../machine/describe/modes.js';
import type { AmdgpuSubtarget, Provider } from '../../machine/subtarget.js';
import { LineReader, type Line } from './lines.js';
import { mirTextOf } from './mir-text.js';
import { AssemblyPlacer, MirPlacer, type Gap, type Placer } from './places.js';
import { poolOf } from './pools.js';

function hasScc(ranges: readonly RegisterRange[]): boolean {
  return ranges.some((range) => rangesOverlap(range, registerRange(SCC, 1)));
}

class AmdgpuBuilder implements Builder {
  private readonly reader: LineReader;
  private readonly placer: Placer;
  private readonly isMir: boolean;
  private readonly reserved = new Map<Func, RegisterRange[]>();
  private readonly mirTexts = new Map<Line, string>();

  constructor(private readonly subtarget: AmdgpuSubtarget) {
    this.reader = new LineReader(subtarget);
    this.isMir = isMirModule(subtarget.module);
    this.placer = this.isMir ? new MirPlacer(subtarget) : new AssemblyPlacer(subtarget);
  }

  obstacle(anchor: Instruction, ...texts: readonly string[]): string | undefined {
    return this.obstacleAt(this.gapBefore(anchor), anchor, this.read(texts, anchor));
  }

  insertBefore(anchor: Instruction, ...texts: readonly string[]): Instruction[] {
    return this.insert(this.gapBefore(anchor), anchor, texts);
  }

  insertAfter(anchor: Instruction, ...texts: readonly string[]): Instruction[] {
    const { block, next } = anchor;
    return this.insert(next ? this.gapBefore(next) : { block, next }, anchor, texts);
  }

  replace(instruction: Instruction, ...texts: readonly string[]): Instruction[] {
    const { block } = instruction;
    const inserted = this.insert({ block, next: instruction }, instruction, texts);
    block.function.erase(instruction);
    return inserted;
  }

  poolOf(func: Func, kind: RegisterKind, isUsed: (register: number) => boolean): RegisterPool {
    const reserved = this.reserved.get(func) ?? [];
    this.reserved.set(func, reserved);
    return poolOf(func, kind, isUsed, reserved, this.subtarget);
  }

  private read(texts: readonly string[], { location }: Instruction): Line[] {
    return texts.map((text) => this.reader.read(text, location));
  }

  private insert(gap: Gap, near: Instruction, texts: readonly string[]): Instruction[] {
    if (near.erased) throw new Error(`'${near.text}' has been erased`);
    const lines = this.read(texts, near);
    const spelled = lines.map((line) => this.spell(line, near));
    const obstacle = this.obstacleAt(gap, near, lines);
    if (obstacle === undefined) return spelled.map((text) => this.placer.insert(gap, text));
    const message = `can't insert '${texts[0]}' at '${near.text}': ${obstacle}`;
    throw new GpucError('edit', message, near.location);
  }

  private spell(line: Line, { location }: Instruction): string {
    if (!this.isMir) return line.text;
    const text = this.mirTexts.get(line) ?? mirTextOf(line, this.subtarget, location);
    this.mirTexts.set(line, text);
    return text;
  }

  /** A wave may give its registers back just before it ends, so new code goes ahead of that. */
  private gapBefore(anchor: Instruction): Gap {
    let next = anchor;
    const isEnd = this.subtarget.opcodeInfo(anchor).flow === 'end';
    for (let at = anchor.previous; isEnd && at !== undefined; at = at.previous) {
      const { name, operation, returns } = this.subtarget.opcodeInfo(at);
      const releases = (operation === 'message' && !returns) || name === 's_alloc_vgpr';
      if (releases || (name === 's_nop' && next === at.next && next !== anchor)) next = at;
      else if (name !== 's_nop' && operation !== 'wait') break;
    }
    return { block: anchor.block, next };
  }

  private obstacleAt(gap: Gap, near: Instruction, lines: readonly Line[]): string | undefined {
    const obstacle = this.placer.obstacle(gap);
    if (obstacle !== undefined) return obstacle;
    const modes = this.subtarget.instructions.modes.before(gap.next ?? near);
    const isAltered = renamesRegisters(modes) || isIndexingUnknown(modes) || maySkip(modes);
    const isScalar = ({ info }: Line): boolean => ['salu', 'control', 'smem'].includes(info.unit);
    if (isAltered && !lines.every(isScalar)) {
      return 'a mode may index, bank or skip vector instructions there';
    }
    // Assembly does not name scc, so it is easily lost. Lines that read it first have saved it.
    const first = lines.find(({ roles }) => hasScc(roles.reads) || hasScc(roles.writes));
    if (first === undefined || hasScc(first.roles.reads) || !this.isSccLive(gap)) return undefined;
    return `'${first.text}' would overwrite scc, which is still to be read`;
  }

  /** A search from the gap, since an analysis would be dropped with each edit. */
  private isSccLive(gap: Gap): boolean {
    const pending = [gap];
    const seen = new Set<Block>();
    for (const { block, next } of pending) {
      let at = next;
      for (; at !== undefined; at = at.next) {
        const { known, reads, writes, flow } = this.subtarget.instructions.describe(at);
        if (!known || hasScc(reads) || flow === 'indirect') return true;
        if (hasScc(writes) || flow === 'call') break;
      }
      for (const successor of at === undefined ? block.successors : []) {
        if (!seen.has(successor)) pending.push({ block: successor, next: successor.first });
        seen.add(successor);
      }
    }
    return false;
  }
}

export const builderProvider: Provider = {
  capability: builderCapability,
  create: (subtarget) =>
    subtarget.module.level === 'machine' ? new AmdgpuBuilder(subtarget) : undefined,
};
