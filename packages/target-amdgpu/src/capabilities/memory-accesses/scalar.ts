import type { MergeForm } from '@gpuc/ir';
import type { Chip } from '../../isa/chips.js';
import { emitLoad, reuse, widenedMemory } from './emit.js';
import {
  dwordsOf,
  formCache,
  scaledReading,
  type ShapedAccess,
  type ShapeFinder,
} from './shape.js';

const OPCODE = /^(S_(?:BUFFER_)?LOAD)_DWORD(?:X(\d+))?_(IMM|SGPR_IMM)(?:_ec)?$/;
const CLASSES: Partial<Record<number, string>> = {
  2: 'sreg_64_xexec',
  3: 'sgpr_96',
  4: 'sgpr_128',
  8: 'sgpr_256',
};

export function scalarShapes(chip: Chip, mayReplay: boolean): ShapeFinder {
  const formFor = formCache();
  return (opcode) => {
    const match = OPCODE.exec(opcode);
    if (match === null) return undefined;
    const [, stem, width = '1', mode] = match;
    const dwords = Number(width);
    const form = formFor(stem + mode, () => scalarForm(chip, mayReplay, stem, mode));
    return {
      addressing: stem,
      dataIndex: -1,
      offsetIndex: mode === 'IMM' ? 1 : 2,
      settingCount: 1,
      dwords,
      merging: { class: 'scalar', form },
      read: ([offset, policy]) => scaledReading(offset * chip.scalarOffsetUnit, 4 * dwords, policy),
    };
  };
}

function scalarForm(chip: Chip, mayReplay: boolean, stem: string, mode: string): MergeForm {
  return {
    allowsGaps: false,
    maxParts: 8,
    maxSize: 32,
    dependsOn: [],
    refusal(parts: readonly ShapedAccess[]) {
      const dwords = dwordsOf(parts);
      if (CLASSES[dwords] === undefined || (dwords === 3 && !chip.hasScalarDwordx3)) {
        return `${chip.name} has no scalar load of ${dwords} dwords`;
      }
      const isAligned = ({ offset, size }: ShapedAccess): boolean =>
        (offset - parts[0].offset) % (size > 8 ? 16 : size) === 0;
      return parts.every(isAligned) ? undefined : 'the wider result would not be aligned';
    },
    emit(parts: readonly ShapedAccess[], at) {
      const dwords = dwordsOf(parts);
      const memory = widenedMemory(parts);
      // A load that straddles a page may be replayed after it has overwritten its own address.
      const keepsSources = mayReplay && (memory.alignment ?? 1) < 4 * dwords;
      emitLoad(parts, at, CLASSES[dwords] ?? '', {
        opcode: `${stem}_DWORDX${dwords}_${mode}${keepsSources ? '_ec' : ''}`,
        sources: parts[0].sources.map(reuse),
        model: parts[0].instruction,
        memory: [memory],
      });
    },
  };
}
