import type { LlvmAttributes } from '../types.js';

/** Attributes written in place, and the sets that they fall back on, such as `#N` groups. */
export class AttributeSet implements LlvmAttributes {
  readonly own = new Map<string, string>();
  readonly inherited: LlvmAttributes[] = [];

  has(name: string): boolean {
    return this.get(name) !== undefined;
  }

  get(name: string): string | undefined {
    let value = this.own.get(name);
    for (let at = 0; value === undefined && at < this.inherited.length; at++) {
      value = this.inherited[at].get(name);
    }
    return value;
  }
}

export const noAttributes: LlvmAttributes = { has: () => false, get: () => undefined };

export function mergeAttributes(...sets: (LlvmAttributes | undefined)[]): LlvmAttributes {
  const merged = new AttributeSet();
  merged.inherited.push(...sets.filter((set) => set !== undefined));
  return merged;
}
