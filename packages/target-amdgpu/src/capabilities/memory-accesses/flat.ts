import { registerRange, type MergeForm } from '@gpuc/ir';
import type { Chip } from '../../isa/chips.js';
import { execRange, FLAT_SCRATCH_LO } from '../../isa/registers.js';
import { emitWider } from './emit.js';
import {
  bytesOf,
  dwordsOf,
  formCache,
  scaledReading,
  spellDwords,
  WIDTH,
  type ShapedAccess,
  type ShapeFinder,
} from './shape.js';

const OPCODE = new RegExp(
  `^(GLOBAL|FLAT)_(LOAD|STORE)_${WIDTH}(?:_D16(?:_HI)?)?(_SADDR)?(?:_t16)?$`,
);

export function flatShapes(chip: Chip): ShapeFinder {
  const formFor = formCache();
  return (opcode) => {
    const match = OPCODE.exec(opcode);
    if (match === null) return undefined;
    const [, segment, verb, width, mode = ''] = match;
    const size = bytesOf(width);
    const isStore = verb === 'STORE';
    // Flat and global accesses through one 64-bit register reach one place, and so may merge.
    const form = formFor(mode === '' ? verb : segment + verb, () => flatForm(chip, verb, mode));
    return {
      addressing: 'flat',
      dataIndex: isStore ? 1 : -1,
      offsetIndex: 1 + Number(isStore) + Number(mode !== ''),
      settingCount: 1,
      dwords: Math.ceil(size / 4),
      merging: size < 4 ? undefined : { class: segment === 'FLAT' ? 'flat' : 'global', form },
      read: ([offset, policy]) => scaledReading(offset, size, policy),
    };
  };
}

function flatForm(chip: Chip, verb: string, mode: string): MergeForm {
  const isFlat = (part: ShapedAccess): boolean => part.candidate?.class === 'flat';
  return {
    allowsGaps: false,
    maxParts: 4,
    maxSize: 16,
    dependsOn: [execRange(64), registerRange(FLAT_SCRATCH_LO, 2)],
    refusal(parts: readonly ShapedAccess[]) {
      const [min, max] = chip.flatOffsets;
      const { offset } = parts[0];
      const fits = isFlat(parts[0]) || !parts.some(isFlat) || (offset >= min && offset <= max);
      return fits ? undefined : `a flat access can't have the offset ${offset}`;
    },
    emit(parts: readonly ShapedAccess[], at) {
      const flat = parts.find(isFlat);
      const opcode = `${flat ? 'FLAT' : 'GLOBAL'}_${verb}_${spellDwords(dwordsOf(parts))}${mode}`;
      emitWider(chip, parts, at, { opcode, model: flat?.instruction });
    },
  };
}
