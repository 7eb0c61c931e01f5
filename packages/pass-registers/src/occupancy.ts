/** Finds what holds a kernel to its number of waves, and what the next step takes. */
import type { OccupancyFacts, OccupancyLimit } from '@gpuc/ir';

/** Stands for a limit where the SIMD is full. */
const HARDWARE = 'hardware';

export type NextStep = {
  readonly occupancy: number;
  /** By the name of each limit that must give way: how much less of it the kernel has to take. */
  readonly fewer: Readonly<Record<string, number>>;
  readonly text: string;
};

export interface OccupancyVerdict {
  readonly waves: number;
  readonly limitedBy: string;
  /** The waves that each limit allows by itself. */
  readonly limits: Readonly<Record<string, number>>;
  readonly nextStep: NextStep | undefined;
  readonly text: string;
}

export function judgeOccupancy({ mostWaves, limits }: OccupancyFacts): OccupancyVerdict {
  const waves = Math.min(mostWaves, ...limits.map((limit) => limit.waves));
  const binding = waves < mostWaves ? limits.filter((limit) => limit.waves === waves) : [];
  // A compiler asks for spare registers once something else limits the waves.
  const main = binding.find((limit) => !isSelfInflicted(limit)) ?? binding.at(0);
  const held = `${waves} of ${mostWaves} waves per SIMD`;
  const verb = waves === 0 ? 'a work-group does not fit in' : 'limited by';
  return {
    waves,
    limitedBy: main?.name ?? HARDWARE,
    limits: Object.fromEntries(limits.map((each) => [each.name, Math.min(each.waves, mostWaves)])),
    nextStep: nextStepOf(binding, limits, waves, mostWaves),
    text: main === undefined ? held : `${held}; ${verb} ${main.title}`,
  };
}

/** Whether it would allow more waves if the kernel asked only for what its code needs. */
function isSelfInflicted({ waves, demand }: OccupancyLimit): boolean {
  return demand !== undefined && demand.wavesWith(demand.needed) > waves;
}

function nextStepOf(
  binding: readonly OccupancyLimit[],
  limits: readonly OccupancyLimit[],
  waves: number,
  mostWaves: number,
): NextStep | undefined {
  const others = limits.filter((limit) => !binding.includes(limit));
  let occupancy = Math.min(mostWaves, ...others.map((limit) => limit.waves));
  const fewer: Record<string, number> = {};
  const savings: string[] = [];
  for (const limit of binding) {
    const { name, demand } = limit;
    if (demand === undefined) return undefined;
    const amount = largestBelow(demand.amount, (less) => demand.wavesWith(less) > waves);
    occupancy = Math.min(occupancy, demand.wavesWith(amount));
    const count = (fewer[name] = demand.amount - amount);
    const spare = isSelfInflicted(limit) ? ' (declared, but not used)' : '';
    savings.push(`${count} fewer ${demand.unit[count === 1 ? 0 : 1]}${spare}`);
  }
  if (savings.length === 0) return undefined;
  const verb = savings.length === 1 && Object.values(fewer)[0] === 1 ? 'gives' : 'give';
  const text = `${savings.join(' and ')} ${verb} ${occupancy} wave${occupancy === 1 ? '' : 's'}`;
  return { occupancy, fewer, text };
}

/** The largest amount below `limit` that passes a test which every smaller one passes too. */
function largestBelow(limit: number, passes: (amount: number) => boolean): number {
  let low = 0;
  for (let high = limit; high - low > 1;) {
    const middle = Math.floor((low + high) / 2);
    if (passes(middle)) low = middle;
    else high = middle;
  }
  return low;
}
