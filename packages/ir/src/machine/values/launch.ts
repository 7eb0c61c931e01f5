import type { ValueTerm, WorkGroup } from '../../capabilities/values.js';
import { lowBits, type LaneMask, type Words } from './words.js';

export type IdName = Extract<ValueTerm, { kind: 'id' }>['of'];

/** How a work-group's items lie in its waves. */
export class Launch {
  readonly items: number;
  readonly waves: number;
  private readonly lanes: readonly number[];
  private readonly ids = new Map<string, Words>();

  constructor(
    readonly size: WorkGroup['size'],
    readonly waveSize: number,
  ) {
    this.items = size[0] * size[1] * size[2];
    this.waves = Math.ceil(this.items / waveSize);
    this.lanes = [...new Array<number>(waveSize).keys()];
  }

  /** The lanes of a wave that have a work-item. */
  exec(wave: number): LaneMask {
    const lanes = this.items - wave * this.waveSize;
    return Array.from({ length: this.waveSize / 32 }, (_, word) =>
      lowBits(Math.max(0, lanes - 32 * word)),
    );
  }

  id(name: IdName, wave: number): Words {
    if (name === 'wave') return wave;
    if (name === 'lane') return this.lanes;
    const key = name + wave;
    const ids = this.ids.get(key) ?? this.idsOf(name, wave);
    this.ids.set(key, ids);
    return ids;
  }

  private idsOf(name: 'x' | 'y' | 'z', wave: number): Words {
    const [width, height] = this.size;
    return this.lanes.map((lane) => {
      const item = wave * this.waveSize + lane;
      if (name === 'x') return item % width;
      return name === 'y' ? Math.floor(item / width) % height : Math.floor(item / width / height);
    });
  }
}
