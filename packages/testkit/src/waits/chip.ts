/** Counters go by their gfx12 names; `load` is vmcnt, `store` vscnt, and `ds` lgkmcnt. */
export type Counter = 'load' | 'store' | 'sample' | 'bvh' | 'ds' | 'km' | 'exp' | 'x';

export interface Chip {
  readonly name: string;
  readonly generation: number;
  /** Has matrix cores of the gfx942 kind, and stalls issue when a counter is full. */
  readonly cdna3: boolean;
  /** Counts address translations, and has no exports or images. */
  readonly translates: boolean;
  /** Has exports and samplers. */
  readonly graphics: boolean;
  /** May serve a sample as a plain load. */
  readonly pointSamples: boolean;
}

export function chipNamed(name: string): Chip {
  const digits = /^gfx(\d+)[\da-f]{2}$/.exec(name)?.[1];
  if (digits === undefined) throw new Error(`'${name}' is not a chip's name, such as gfx942`);
  const translates = name.startsWith('gfx125');
  return {
    name,
    generation: Number(digits),
    cdna3: /^gfx9[45]/.test(name),
    translates,
    graphics: !translates && !/^gfx9(0[8a]|[45].)$/.test(name),
    pointSamples: /^gfx115[012]$/.test(name),
  };
}

/** The counter's largest value. As a wait's count it means no wait. */
export function limitOf(counter: Counter, { generation }: Chip): number {
  switch (counter) {
    case 'load':
      return generation < 9 ? 15 : 63;
    case 'ds':
      return generation < 10 ? 15 : 63;
    case 'km':
      return 31;
    case 'exp':
    case 'bvh':
      return 7;
    default:
      return 63;
  }
}

/** How many operations can be in flight before issue stalls, where that is known. */
export function capacityOf(counter: Counter, chip: Chip): number {
  return counter === 'exp' || chip.cdna3 ? limitOf(counter, chip) : Infinity;
}
