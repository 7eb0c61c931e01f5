// Target ids, such as `gfx90a:xnack-`: which one a code object has, and which ones a choice covers.
import { chips, parseTargetId, type Chip, type TargetId } from './chips.js';

/** The chips that run code for a generic target, by the start of their names. */
const GENERIC_COVERS = new Map([
  ['gfx9-generic', /^gfx90[02469c]$/],
  ['gfx9-4-generic', /^gfx9[45]/],
  ['gfx10-1-generic', /^gfx101/],
  ['gfx10-3-generic', /^gfx103/],
  ['gfx11-generic', /^gfx11/],
  ['gfx12-generic', /^gfx120/],
]);

/** From code object version 4 on, two bits each: unsupported, any, off or on. */
const SETTING_BITS = [
  ['sramecc', 10],
  ['xnack', 8],
] as const;
const [OFF, ON] = [2, 3];

/** Before version 4 the flags can't say "any", and only a set bit is taken for a setting. */
export function targetIdOfFlags(flags: number, hasTwoBitSettings: boolean): TargetId {
  const chip = chips.find(({ elfNumber }) => elfNumber === (flags & 0xff));
  if (!hasTwoBitSettings) {
    return {
      chip,
      features: [flags & 0x200 ? '+sramecc' : [], flags & 0x100 ? '+xnack' : []].flat(),
    };
  }
  const features = SETTING_BITS.flatMap(([name, shift]) => {
    const setting = (flags >> shift) & 3;
    return setting === ON ? `+${name}` : setting === OFF ? `-${name}` : [];
  });
  return { chip, features };
}

export function spellTargetId(chip: Chip, features: readonly string[]): string {
  return [chip.name, ...features.map((feature) => feature.slice(1) + feature[0])].join(':');
}

/** Whether a GPU that fits `pick` may run the code. A setting that either leaves out fits both ways. */
export function mayRunOn(code: TargetId, pick: string): boolean {
  const { chip, features } = parseTargetId(pick);
  if (chip === undefined || code.chip === undefined) return chip === undefined;
  if (chip !== code.chip && GENERIC_COVERS.get(code.chip.name)?.test(chip.name) !== true)
    return false;
  const opposite = (feature: string): string => (feature[0] === '+' ? '-' : '+') + feature.slice(1);
  return !features.some((feature) => code.features.includes(opposite(feature)));
}
