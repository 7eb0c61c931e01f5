import type { BlockNode } from './block.js';
import type { InstructionNode } from './instruction.js';

/** Up to this many sources, searching a phi is cheaper than indexing it. */
const NARROW = 16;

/** Moves phis' sources from one block to another, without searching a wide phi each time. */
export class PhiSources {
  private readonly indexed = new Map<InstructionNode, Map<BlockNode, number[]>>();

  /** `to` is new, so no phi names it yet. */
  move(successor: BlockNode, from: BlockNode, to: BlockNode): void {
    for (let phi = successor.first; phi?.opcode === 'phi'; phi = phi.next) {
      const places = this.placesIn(phi);
      const indices = places.get(from) ?? [];
      for (const index of indices) phi.labels[index] = to;
      places.delete(from);
      places.set(to, indices);
      phi.isStale = true;
    }
  }

  /** Called when an instruction's labels change in any other way. */
  forget(instruction: InstructionNode): void {
    this.indexed.delete(instruction);
  }

  private placesIn(phi: InstructionNode): Map<BlockNode, number[]> {
    const known = this.indexed.get(phi);
    if (known !== undefined) return known;
    const places = new Map<BlockNode, number[]>();
    phi.labels.forEach((block, index) => {
      if (places.get(block)?.push(index) === undefined) places.set(block, [index]);
    });
    if (phi.labels.length > NARROW) this.indexed.set(phi, places);
    return places;
  }
}
