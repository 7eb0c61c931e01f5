import type { MirFunction, MirOperand } from '@gpuc/ir';

const KILLED = /killed\s+(?:%([-\w$]+))?/g;

/** Registers that edits have made live for longer, so that their `killed` marks may be false. */
export class StaleKills {
  private readonly virtual = new Set<string>();
  private readonly physical = new Set<string>();

  add(operands: readonly MirOperand[]): void {
    for (const { kind, name } of operands) {
      if (kind === 'virtual') this.virtual.add(name);
      else if (kind === 'physical') this.physical.add(name);
    }
  }

  /** Takes one walk, however many edits there were. */
  clear(func: MirFunction): void {
    if (this.virtual.size === 0) return;
    for (const block of func.blocks) {
      for (let at = block.first; at !== undefined; at = at.next) {
        if (!this.mayKill(at.text)) continue;
        let text: string | undefined;
        for (const operand of at.operands) {
          if (operand.isKilled && this.isStale(operand))
            text = withoutKill(text ?? at.text, operand);
        }
        if (text !== undefined) func.replace(at, text);
      }
    }
  }

  /** Spares decoding the many instructions that kill only other registers. */
  private mayKill(text: string): boolean {
    KILLED.lastIndex = 0;
    for (let match = KILLED.exec(text); match !== null; match = KILLED.exec(text)) {
      if (match[1] === undefined || this.virtual.has(match[1])) return true;
    }
    return false;
  }

  /** The name of half a register starts with that of the whole. */
  private isStale({ kind, name }: MirOperand): boolean {
    if (kind === 'virtual') return this.virtual.has(name);
    return [...this.physical].some((stale) => name.startsWith(stale));
  }
}

function withoutKill(text: string, operand: MirOperand): string {
  let at = text.indexOf(operand.text);
  // `killed %1` is also the start of `killed %12`.
  while (/[\w.$-]/.test(text.charAt(at + operand.text.length)))
    at = text.indexOf(operand.text, at + 1);
  return text.slice(0, at) + text.slice(at).replace(/killed\s+/, '');
}
