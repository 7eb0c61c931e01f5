import type { Func, HazardCure, Hazards, InsertionSite, Instruction, SourceEdits } from '@gpuc/ir';
import type { Breach } from './search.js';
import type { Sweep } from './sweep.js';
import { cureOf, spell } from './wording.js';

/** What was done about a breach: the instruction added or changed, or why nothing could be. */
export type Outcome =
  | {
      readonly kind: 'added' | 'raised';
      readonly at: Instruction;
      readonly text: string;
      readonly waitStates: number;
    }
  | { readonly kind: 'failed'; readonly reason: string };

/** How far back a cure looks for a better place. No distance is longer. */
const WINDOW = 24;

/** Writes cures with the smallest edit that the source can take. */
export class Repairer {
  private readonly func: Func;
  private readonly hazards: Hazards;
  /** For each expansion of a line, the breaches of that line which only a shared line can cure. */
  private readonly sharedNeeds = new Map<Instruction, Breach[]>();

  constructor(
    private readonly sweep: Sweep,
    private readonly edits: SourceEdits | undefined,
  ) {
    this.func = sweep.func;
    this.hazards = sweep.hazards;
  }

  mend(breach: Breach, all: readonly Breach[]): Outcome {
    const cure = cureOf(breach, this.hazards);
    if (cure === undefined) return { kind: 'failed', reason: 'no added instruction cures it' };
    const places = this.placesBetween(breach, all, cure);
    return this.merge(places, cure) ?? this.insert(breach, places, cure);
  }

  /** The instructions ahead of which the cure is on every path from a first end, nearest first. */
  private placesBetween(
    { second }: Breach,
    all: readonly Breach[],
    cure: HazardCure,
  ): Instruction[] {
    const places = [second];
    if (cure.staysInPlace) return places;
    const firsts = new Set(all.map(({ first }) => first));
    for (
      let at = second.previous;
      at && !firsts.has(at) && places.length < WINDOW;
      at = at.previous
    ) {
      if (this.hazards.stepOf(at).isCall) break;
      places.push(at);
    }
    return places;
  }

  private merge(places: readonly Instruction[], cure: HazardCure): Outcome | undefined {
    const { edits, hazards } = this;
    for (const [index, existing] of places.entries()) {
      // A wait that moved further up would stall for longer; wait states cost the same anywhere.
      if (index === 0 || (index > 1 && !hazards.stepOf(existing).isPadding)) continue;
      const text = cure.mergedInto(existing);
      if (text === undefined) continue;
      if (edits?.obstacle('replace', existing) !== undefined) continue;
      if (edits?.keepsNames?.(existing, text) === false) continue;
      if (edits?.copiesOf(existing).some((copy) => cure.mergedInto(copy) !== text)) continue;
      this.func.replace(existing, text);
      return { kind: 'raised', at: existing, text: `'${text}'`, waitStates: waitStatesOf(cure) };
    }
    return undefined;
  }

  private insert(breach: Breach, places: readonly Instruction[], cure: HazardCure): Outcome {
    const { first, second } = breach;
    const { edits, hazards } = this;
    const open = places.filter((at) => edits?.obstacle('insert-before', at) === undefined);
    // A line in a macro would slow down its other uses too.
    const single = open.find((at) => this.hasOwnLine(at));
    const place = single ?? open.at(0);
    const shared = single && this.takeSharedSite(breach);
    let at: Instruction | undefined;
    if (shared !== undefined) {
      for (const text of cure.code) at = shared.insert(text);
    } else if (place !== undefined) {
      for (const text of cure.code) at = hazards.insertBefore(place, text);
    } else if (first && !cure.staysInPlace && this.canFollow(first)) {
      for (const text of cure.code) at = first.block.function.insertAfter(at ?? first, text);
    }
    if (at === undefined)
      return { kind: 'failed', reason: edits?.obstacle('insert-before', second) ?? '' };
    return { kind: 'added', at, text: spell(cure), waitStates: waitStatesOf(cure) };
  }

  private hasOwnLine(at: Instruction): boolean {
    const sites = this.edits?.sitesBefore(at);
    return sites?.some(({ before, copies }) => before === at && copies === 1) ?? true;
  }

  /** The second's own line, if another expansion of it will need as much of this cure there anyway. */
  private takeSharedSite({ second, row, missing }: Breach): InsertionSite | undefined {
    const site = this.edits?.sitesBefore(second).at(-1);
    if (site?.before !== second || site.copies === 1) return undefined;
    const needs = this.sharedNeeds.get(second) ?? this.findSharedNeeds(second);
    if (!needs.some((other) => other.row === row && other.missing >= missing)) return undefined;
    needs.length = 0;
    return site;
  }

  private findSharedNeeds(second: Instruction): Breach[] {
    const needs: Breach[] = [];
    for (const copy of this.edits?.copiesOf(second) ?? []) {
      this.sharedNeeds.set(copy, needs);
      const all = copy.block.function === this.func ? (this.sweep.breachesAt(copy) ?? []) : [];
      for (const breach of all) {
        const cure = cureOf(breach, this.hazards);
        const places = cure && this.placesBetween(breach, all, cure);
        if (places?.every((at) => !this.hasOwnLine(at))) needs.push(breach);
      }
    }
    return needs;
  }

  private canFollow(first: Instruction): boolean {
    return first.next !== undefined && this.edits?.obstacle('insert-after', first) === undefined;
  }
}

function waitStatesOf({ steps }: HazardCure): number {
  return steps.reduce((sum, { waitStates }) => sum + waitStates, 0);
}
