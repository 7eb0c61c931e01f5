import {
  isMetadataNode,
  type Instruction,
  type LlvmMetadataNode,
  type Mark,
  type MirFunction,
  type MirMemoryOperand,
} from '@gpuc/ir';
import type { AmdgpuSubtarget } from '../../machine/subtarget.js';
import { asMir } from '../../machine/operands.js';
import { Marks } from './rules.js';

/** Any further DMA counts as overlapping everything. */
const MOST_SCOPES = 32;
const LOCAL = 3;

/** Gives a function's LDS DMAs a mark for each set of alias scopes, and says which an access may meet. */
export class DmaScopes {
  /** Every mark that a DMA of the function may bear. */
  readonly all: Mark[] = [Marks.dma];
  private readonly scoped = new Map<string, { mark: Mark; operand: MirMemoryOperand }>();
  private readonly overlaps = new Map<string, readonly Mark[]>();

  /** Without a MIR function there are no scopes. */
  constructor(
    private readonly func: MirFunction | undefined,
    subtarget: AmdgpuSubtarget,
  ) {
    for (const block of func?.blocks ?? []) {
      for (let at = block.first; at !== undefined; at = at.next) {
        const operand = subtarget.opcodeInfo(at).ldsDma ? ldsSideOf(at) : undefined;
        const key = operand ? scopeKey(operand) : '';
        if (!operand || key === '' || this.scoped.has(key) || this.scoped.size === MOST_SCOPES)
          continue;
        const mark = Marks.dma + this.all.length;
        this.scoped.set(key, { mark, operand });
        this.all.push(mark);
      }
    }
  }

  markOf(dma: Instruction): Mark {
    const operand = ldsSideOf(dma);
    return (operand && this.scoped.get(scopeKey(operand))?.mark) ?? Marks.dma;
  }

  /** The marks of the DMAs that an LDS access may overlap. */
  overlapping(access: Instruction): readonly Mark[] {
    const operands = this.scoped.size > 0 ? asMir(access)?.memoryOperands : undefined;
    if (operands === undefined || operands.length === 0) return this.all;
    const key = operands.map(scopeKey).join(' ');
    let marks = this.overlaps.get(key);
    if (marks === undefined) {
      const met = [...this.scoped.values()].filter(({ operand: dma }) =>
        operands.some((own) => !this.excludes(own, dma) && !this.excludes(dma, own)),
      );
      this.overlaps.set(key, (marks = [Marks.dma, ...met.map(({ mark }) => mark)]));
    }
    return marks;
  }

  /** Whether, in some domain, `a` is declared apart from every scope that `b` is in. */
  private excludes(a: MirMemoryOperand, b: MirMemoryOperand): boolean {
    const apart = this.scopesIn(a.metadata.get('noalias'));
    const scopes = this.scopesIn(b.metadata.get('alias.scope'));
    return scopes.some(({ operands }) => {
      const domain = operands[1];
      return (
        isMetadataNode(domain) &&
        scopes.every((scope) => scope.operands[1] !== domain || apart.includes(scope))
      );
    });
  }

  private scopesIn(reference: string | undefined): LlvmMetadataNode[] {
    if (reference === undefined || !/^!\d+$/.test(reference)) return [];
    const list = this.func?.module.ir?.metadataNode(Number(reference.slice(1)));
    return list?.operands.filter(isMetadataNode) ?? [];
  }
}

function ldsSideOf(dma: Instruction): MirMemoryOperand | undefined {
  const local = asMir(dma)?.memoryOperands.filter(({ addressSpace }) => addressSpace === LOCAL);
  return local?.length === 1 ? local[0] : undefined;
}

function scopeKey({ metadata }: MirMemoryOperand): string {
  const [scopes = '', apart = ''] = [metadata.get('alias.scope'), metadata.get('noalias')];
  return scopes === '' && apart === '' ? '' : `${scopes}/${apart}`;
}
