import type { MergeForm } from '@gpuc/ir';
import type { Chip } from '../../isa/chips.js';
import { execRange } from '../../isa/registers.js';
import { emitWider, reuse } from './emit.js';
import { dwordsOf, formCache, type Reading, type ShapedAccess, type ShapeFinder } from './shape.js';

const OPCODE = /^(IMAGE_(?:LOAD(?:_MIP)?(?:_PCK(?:_SGN)?)?|SAMPLE\w*?))_V(\d)(_V\d+\w*)$/;

/** The immediates of each encoding. Packed loads have no `d16`. */
function immediatesOf(opcode: string): readonly string[] {
  if (/^IMAGE_LOAD.*_gfx12$/.test(opcode)) return 'dmask dim cpol r128 a16 tfe d16'.split(' ');
  if (/_gfx1\d$/.test(opcode)) return 'dmask dim unorm cpol r128 a16 tfe lwe d16'.split(' ');
  if (opcode.endsWith('_gfx90a')) return 'dmask unorm cpol r128 lwe da d16'.split(' ');
  return 'dmask unorm cpol r128 tfe lwe da d16'.split(' ');
}

/** An image access's offset is its first component, and its size reaches its last. */
export function imageShapes(chip: Chip): ShapeFinder {
  const formFor = formCache();
  return (opcode) => {
    const match = OPCODE.exec(opcode);
    if (match === null || !/_V\d+((_nsa)?_gfx(90a|10|11|12))?$/.test(opcode)) return undefined;
    const [, stem, width, encoding] = match;
    const names = immediatesOf(opcode);
    const form = formFor(stem + encoding, () => imageForm(chip, stem, encoding));
    return {
      addressing: 'image',
      dataIndex: -1,
      offsetIndex: -1,
      settingCount: names.length - 2,
      dwords: Number(width),
      merging: { class: 'image', form },
      read: (values) => readMask(values, names, Number(width)),
    };
  };
}

function readMask(values: readonly number[], names: readonly string[], dwords: number): Reading {
  const isSet = (name: string): boolean => (values[names.indexOf(name)] ?? 0) !== 0;
  const components = [0, 1, 2, 3].filter((bit) => (values[0] >> bit) & 1);
  const offset = components.at(0) ?? 0;
  const size = (components.at(-1) ?? 0) - offset + 1;
  if (isSet('tfe') || isSet('lwe')) return { offset, size, objection: 'it returns a status (TFE)' };
  const isPlain = !isSet('d16') && components.length === dwords;
  const objection = isPlain ? undefined : 'its components do not match its registers one to one';
  return { offset, size, objection };
}

function imageForm(chip: Chip, stem: string, encoding: string): MergeForm {
  return {
    allowsGaps: true,
    maxParts: 4,
    maxSize: 4,
    dependsOn: [execRange(64)],
    refusal: () => undefined,
    emit(parts: readonly ShapedAccess[], at) {
      const index = parts[0].sources.findIndex((source) => source.kind === 'immediate');
      const sources = parts[0].sources.map(reuse);
      sources[index] = String(parts.reduce((mask, part) => mask | part.sources[index].value, 0));
      emitWider(chip, parts, at, { opcode: `${stem}_V${dwordsOf(parts)}${encoding}`, sources });
    },
  };
}
