/** Measures the cycles that bank conflicts add to each access of LDS. */
import { countersCapability, definePass, instructionsCapability } from '@gpuc/ir';
import type { Cell, Figures, LdsAccess, Measurements } from '@gpuc/ir';
import { ldsAnalysis, type LdsSite } from '@gpuc/ir/machine';
import { BANK_BYTES, worstConflictOf, type PlacedConflict } from './bank-conflicts.js';

const MOST_LISTED = 4;

export const measureBanks = definePass({
  name: 'measure-banks',
  summary: 'Models the cycles that conflicts between the banks of LDS take',
  levels: ['machine'],
  measures: true,
  capabilities: [instructionsCapability, countersCapability],
  analyses: [ldsAnalysis],

  run(func, context) {
    const sites = context.analysis(ldsAnalysis)?.sites ?? [];
    if (sites.length === 0) return;
    context.count('LDS accesses', sites.length);
    const cells = sites.flatMap(cellsOf);
    const conflicts = cells.filter(({ value }) => value > 0).length;
    const unknown = sites.length - cells.length;
    const known = `${cells.length} modelled access${cells.length === 1 ? '' : 'es'}`;
    const text = [
      cells.length > 0 && `conflicts in ${conflicts} of ${known}`,
      unknown > 0 && `${unknown} with unknown addresses or banking`,
    ]
      .filter(Boolean)
      .join('; ');
    const measurements: Measurements = {
      rank: 4,
      figures: { ldsAccesses: { all: sites.length, withConflicts: conflicts, unknown } },
      summary: [{ label: 'LDS banks', text }],
      columns: [
        {
          name: 'ldsExtraCycles',
          title: 'banks',
          description: 'bank conflicts, in modelled cycles for each run',
          combine: 'max',
          isCost: true,
          cells,
        },
      ],
    };
    context.result({ measurements });
  },
});

function cellsOf(site: LdsSite): Cell[] {
  const conflict = worstConflictOf(site);
  if (conflict === undefined) return [];
  const { extraCycles, collidingLanes: lanes } = conflict;
  const cell = { at: site.instruction.id, value: extraCycles };
  if (extraCycles === 0) return [cell];
  const more = lanes.length > MOST_LISTED ? ` and ${lanes.length - MOST_LISTED} more` : '';
  const note = `lanes ${lanes.slice(0, MOST_LISTED).join(', ')}${more} share a bank`;
  return [{ ...cell, note, data: pictureOf(conflict, site.access) }];
}

/** What it takes to draw the lanes against the banks. */
function pictureOf(conflict: PlacedConflict, { banking, offsets, size }: LdsAccess): Figures {
  const { collidingLanes, addresses, running } = conflict;
  const { banks = 1, phases } = banking ?? {};
  const laneBanks = addresses.map((address, lane) =>
    running.includes(lane) ? Math.floor(((address + offsets[0]) >>> 0) / BANK_BYTES) % banks : null,
  );
  return { collidingLanes, banks, laneBanks, banksPerLane: Math.ceil(size / BANK_BYTES), phases };
}
