// Stores each distinct spelling, register class, field and shape of an instruction set once.
import type * as Packed from '../../packages/target-amdgpu/src/isa/table/packed.js';
import { advanced } from '../../packages/target-amdgpu/src/isa/table/runs.js';
import type { RegisterClass } from '../../packages/target-amdgpu/src/isa/table/types.js';
import type { LearnedSpelling } from './fields.js';
import type { LearnedForm, Parts } from './forms.js';
import { memoized } from './memoized.js';

class Pool<Item> {
  readonly items: Item[] = [];
  private readonly places = new Map<string, number>();

  add(item: Item): number {
    const key = JSON.stringify(item);
    if (!this.places.has(key)) this.places.set(key, this.items.push(item) - 1);
    return this.places.get(key) ?? 0;
  }
}

export function inRuns(texts: LearnedSpelling['texts']): Packed.Run[] {
  const runs: Packed.Run[] = [];
  for (let at = 0; at < texts.length;) {
    const first = texts[at];
    const lengthBy = (step: number): number => {
      let length = 1;
      while (texts[at + length] === (first && advanced(first, step * length))) length++;
      return length;
    };
    const [step, length] = [0, 1, 2, 4, -1]
      .map((each) => [each, lengthBy(each)])
      .reduce((best, other) => (other[1] > best[1] ? other : best));
    runs.push(length === 1 ? first : [first, length, step]);
    at += length;
  }
  return runs;
}

/** `byWaveSize` has the chip's forms in each of its wave sizes. */
export function pack(
  byWaveSize: ReadonlyMap<32 | 64, readonly LearnedForm[]>,
): Omit<Packed.Table, 'source' | 'aliases' | 'namedRegisters' | 'symbols'> {
  const spellings = new Pool<Packed.Spelling>();
  const registers = new Pool<RegisterClass>();
  const operands = new Pool<Packed.Operand>();
  const modifiers = new Pool<Packed.Modifier>();
  const shapes = new Pool<Packed.Shape>();
  const spellingId = memoized(({ isListed, texts }: LearnedSpelling) =>
    spellings.add(isListed ? { runs: inRuns(texts) } : { samples: texts }),
  );
  const fieldIds = memoized((parts: Parts) => ({
    operands: parts.operands.map((operand) =>
      operands.add({
        ...operand,
        spelling: spellingId(operand.spelling),
        registers: operand.registers && registers.add(operand.registers),
      }),
    ),
    modifiers: parts.modifiers.map(({ name, bits, spelling }) =>
      modifiers.add({ name, bits, spelling: spellingId(spelling) }),
    ),
  }));

  const merged = new Map<string, { form: LearnedForm; waveSizes: Set<32 | 64> }>();
  for (const [waveSize, forms] of byWaveSize) {
    for (const form of forms) {
      const key = JSON.stringify([form.mnemonic, form.traits, form.match, fieldIds(form.parts)]);
      const entry = merged.get(key) ?? { form, waveSizes: new Set() };
      entry.waveSizes.add(waveSize);
      merged.set(key, entry);
    }
  }
  const rows: Record<string, Packed.Row[]> = {};
  for (const { form, waveSizes } of merged.values()) {
    const waveSize = waveSizes.size < byWaveSize.size ? [...waveSizes][0] : undefined;
    const shape = shapes.add({ ...form.traits, ...fieldIds(form.parts), waveSize });
    (rows[form.mnemonic] ??= []).push([shape, ...form.match]);
  }
  return {
    spellings: spellings.items,
    registers: registers.items,
    operands: operands.items,
    modifiers: modifiers.items,
    shapes: shapes.items,
    rows: Object.fromEntries(Object.entries(rows).sort(([a], [b]) => (a < b ? -1 : 1))),
  };
}
