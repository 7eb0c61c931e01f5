import type { JSX } from 'preact';
import type { CellDetails } from '../../data.js';

/** What the pass that measures LDS says of one access. */
interface Banking {
  readonly banks: number;
  /** The first bank of each lane; null for a lane that is off. */
  readonly laneBanks: readonly (number | null)[];
  readonly banksPerLane: number;
  /** The sets of lanes that LDS serves together. */
  readonly phases: readonly (readonly number[])[];
  readonly collidingLanes: readonly number[];
}

/** In the drawing's units: a cell's side, and the room for an axis. */
const CELL = 8;
const [LEFT, TOP] = [44, 26];
const LABEL_STEP = 8;

/** Lanes by banks, for the lanes that are served together with those that collide. */
export function Banks({ data }: { data: NonNullable<CellDetails['data']> }): JSX.Element | null {
  if (!isBanking(data) || data.collidingLanes.length === 0) return null;
  const { banks, laneBanks, banksPerLane, phases, collidingLanes }: Banking = data;
  const lanes = phases.find((phase) => phase.includes(collidingLanes[0])) ?? collidingLanes;
  const [width, height] = [banks * CELL, lanes.length * CELL];
  const cells = lanes.flatMap((lane, row) => {
    const first = laneBanks[lane];
    if (first === null) return [];
    return Array.from({ length: banksPerLane }, (_, at) => ({
      lane,
      row,
      bank: (first + at) % banks,
    }));
  });
  const ticks = (count: number): number[] =>
    Array.from({ length: Math.ceil(count / LABEL_STEP) }, (_, at) => at * LABEL_STEP);
  const lines = (count: number, line: (offset: number) => string): string =>
    Array.from({ length: count + 1 }, (_, at) => line(at * CELL)).join('');
  const caption = `Lanes ${collidingLanes.join(', ')} want different dwords of one bank.`;
  return (
    <figure class="banks">
      <svg
        role="img"
        aria-label={caption}
        viewBox={`${-LEFT} ${-TOP} ${LEFT + width + 1} ${TOP + height + 1}`}
      >
        <text x={0} y={-16}>
          bank →
        </text>
        {ticks(banks).map((bank) => (
          <text x={bank * CELL + 1} y={-4}>
            {bank}
          </text>
        ))}
        {ticks(lanes.length).map((row) => (
          <text x={-4} y={(row + 1) * CELL - 1} text-anchor="end">
            lane {lanes[row]}
          </text>
        ))}
        <path
          d={
            lines(banks, (x) => `M${x} 0v${height}`) +
            lines(lanes.length, (y) => `M0 ${y}h${width}`)
          }
        />
        {cells.map(({ lane, row, bank }) => (
          <rect
            class={collidingLanes.includes(lane) ? 'collides' : undefined}
            x={bank * CELL + 0.5}
            y={row * CELL + 0.5}
            width={CELL - 1}
            height={CELL - 1}
          >
            <title>{`lane ${lane}, bank ${bank}`}</title>
          </rect>
        ))}
      </svg>
      <figcaption>
        These {lanes.length} lanes are served together, and a bank gives one dword in a cycle. The{' '}
        {collidingLanes.length} in red queue for the busiest bank.
      </figcaption>
    </figure>
  );
}

function isBanking(data: object): data is Banking {
  const { banks, laneBanks, phases, collidingLanes } = data as Partial<Banking>;
  return typeof banks === 'number' && [laneBanks, phases, collidingLanes].every(Array.isArray);
}
