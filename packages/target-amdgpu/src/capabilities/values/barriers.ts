/** From gfx12 a wave signals that it has come to a barrier, and only later waits for the others. */
import { solveDataflow, type Block, type Func, type Instruction } from '@gpuc/ir';
import { barrierPartOf } from '../../isa/lds.js';
import { lastImmediate } from '../../machine/operands.js';
import type { AmdgpuSubtarget } from '../../machine/subtarget.js';

const WORK_GROUP_BARRIER = 0xffff;

type Part = ReturnType<typeof barrierPartOf> | 'other';

/** `inside` is between a signal and its wait. `unpaired` is after halves that may not take turns. */
type Place = 'outside' | 'inside' | 'unpaired';

export class Barriers {
  /** The instructions inside a barrier; null if the halves do not take turns on every path. */
  private found: ReadonlySet<Instruction> | null | undefined;

  constructor(
    private readonly subtarget: AmdgpuSubtarget,
    private readonly func: Func,
  ) {}

  kindOf(instruction: Instruction): 'work-group' | 'other' | undefined {
    const part = this.partOf(instruction);
    if (part === undefined || part === 'other') return part;
    if (part !== 'whole' && this.inside() === null) return 'other';
    return part === 'wait' ? undefined : 'work-group';
  }

  isInside(instruction: Instruction): boolean {
    return this.inside()?.has(instruction) ?? false;
  }

  private inside(): ReadonlySet<Instruction> | null {
    if (this.found !== undefined) return this.found;
    const { graph, blocks } = this.func;
    const inside = new Set<Instruction>();
    let isPaired = true;
    solveDataflow<Place>(graph, {
      direction: 'forward',
      seeds: new Map([[0, 'outside']]),
      transfer: (node, atStart) => {
        const atEnd = this.walk(blocks[node], atStart, inside);
        isPaired &&= atEnd !== 'unpaired';
        return atEnd;
      },
      join: (current, incoming) => (current === incoming ? current : 'unpaired'),
    });
    return (this.found = isPaired ? inside : null);
  }

  private walk({ first }: Block, atStart: Place, inside: Set<Instruction>): Place {
    let place = atStart;
    for (let at = first; at !== undefined && place !== 'unpaired'; at = at.next) {
      const part = this.partOf(at);
      if (part === 'signal') place = place === 'outside' ? 'inside' : 'unpaired';
      else if (part === 'wait') place = place === 'inside' ? 'outside' : 'unpaired';
      else if (place === 'inside') inside.add(at);
    }
    return place;
  }

  private partOf(instruction: Instruction): Part {
    const info = this.subtarget.opcodeInfo(instruction);
    const part = info.operation === 'barrier' ? barrierPartOf(info) : undefined;
    if (part === undefined || part === 'whole') return part;
    return ((lastImmediate(instruction) ?? 0) & 0xffff) === WORK_GROUP_BARRIER ? part : 'other';
  }
}
