import { registerRange, type Location } from '@gpuc/ir';
import { isLdsRule } from '../analysis/lds-needs.js';
import { CALLER, resourceOf } from '../analysis/state.js';
import type { StepTable, Step } from '../analysis/step-table.js';
import { REGISTER_RULE } from '../analysis/rules.js';
import type { Hazard } from '../analysis/walker.js';
import { describeLdsConflict } from './lds-wording.js';

export function locationOf({ func }: StepTable, { instruction, block }: Step): Location {
  return (instruction ?? func.blocks[block].last ?? func.blocks[block]).location;
}

export function producerOf(table: StepTable, producer: number): Step | undefined {
  return producer === CALLER ? undefined : table.stepAt(producer);
}

/** The hazard that decides the wait: a register's before a rule's, and then the strictest. */
export function leadingHazard(hazards: readonly Hazard[]): Hazard {
  const rank = ({ collision, count }: Hazard): number =>
    2 * count + (collision === 'reads' ? 0 : 1);
  return hazards.reduce((best, hazard) => (rank(hazard) < rank(best) ? hazard : best));
}

/** The registers of the hazard's operation that are in the way, as in `v[4:5]`; else undefined. */
export function registersOf(
  table: StepTable,
  hazard: Hazard,
  all: readonly Hazard[],
): string | undefined {
  const { instructions } = table;
  const limit = instructions.registerLimit;
  const own = resourceOf(hazard.key);
  if (own >= 2 * limit) return undefined;
  const alike = all.filter(
    ({ producer, collision }) => producer === hazard.producer && collision === hazard.collision,
  );
  const resources = new Set(alike.map(({ key }) => resourceOf(key)));
  let [first, last] = [own, own];
  while (resources.has(first - 1)) first--;
  while (resources.has(last + 1)) last++;
  return instructions.registerName(registerRange(first % limit, last - first + 1));
}

/** What is wrong, in one clause. */
export function describeHazard(table: StepTable, hazard: Hazard, all: readonly Hazard[]): string {
  const { collision, kind, rule } = hazard;
  const registers = registersOf(table, hazard, all);
  if (collision === 'early') return `later code needs ${registers ?? `the ${kind.name}`}`;
  if (isLdsRule(rule)) return describeLdsConflict(rule);
  if (registers === undefined) return rule.message;
  const text =
    collision === 'reads'
      ? `${registers} is read while the ${kind.name} that writes it may be in flight`
      : collision === 'overwrites-result'
        ? `${registers} is overwritten while the ${kind.name} that also writes it may be in flight`
        : `${registers} is overwritten while the ${kind.name} may still be reading it`;
  return rule === REGISTER_RULE ? text : `${text}: ${rule.message}`;
}
