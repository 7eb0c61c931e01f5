import type { MergeForm } from '@gpuc/ir';
import type { Chip } from '../../isa/chips.js';
import { execRange } from '../../isa/registers.js';
import type { AmdgpuSubtarget } from '../../machine/subtarget.js';
import { bufferFormats, type BufferFormat } from './buffer-formats.js';
import { emitWider, reuse } from './emit.js';
import {
  bytesOf,
  dwordsOf,
  formCache,
  misalignment,
  spellDwords,
  WIDTH,
  type Reading,
  type Shape,
  type ShapedAccess,
  type ShapeFinder,
} from './shape.js';

const MODE = '((?:_VBUFFER)?_(OFFSET|OFFEN|IDXEN|BOTHEN|ADDR64)(?:_exact)?)';
const UNTYPED = new RegExp(`^BUFFER_(LOAD|STORE)_${WIDTH}(?:_D16(?:_HI)?)?(_TFE)?${MODE}$`);
const TYPED = new RegExp(`^TBUFFER_(LOAD|STORE)_FORMAT_(X|XY|XYZ|XYZW)${MODE}$`);
const SWIZZLED = 'its buffer is swizzled';
const STRICT_BOUNDS =
  'bounds are checked for a typed access as a whole (+relaxed-buffer-oob-mode allows that)';
/** The value of LLVM's module flag for it. */
const RELAXED = '1';

function layout(
  verb: string,
  addressing: string,
): Pick<Shape, 'addressing' | 'dataIndex' | 'offsetIndex'> {
  const isStore = verb === 'STORE';
  const offsetIndex = Number(isStore) + (addressing === 'OFFSET' ? 2 : 3);
  return { addressing, dataIndex: isStore ? 0 : -1, offsetIndex };
}

export function bufferShapes(chip: Chip): ShapeFinder {
  const formFor = formCache();
  return (opcode) => {
    const match = UNTYPED.exec(opcode);
    if (match === null) return undefined;
    const [, verb, width, status = '', mode, addressing] = match;
    const size = bytesOf(width);
    const form = formFor(verb + mode, () => untypedForm(chip, verb, mode));
    return {
      ...layout(verb, addressing),
      settingCount: 2,
      dwords: Math.ceil(size / 4),
      merging: size < 4 ? undefined : { class: 'buffer', form },
      read([offset, , swizzle]) {
        // Swizzling keeps the dwords of one buffer apart, but not in order.
        const isOpaque = size > 4 || offset % size !== 0;
        if (swizzle !== 0) return { offset, size, objection: SWIZZLED, isOpaque };
        const objection = status === '' ? misalignment(offset, 4) : 'it returns a status (TFE)';
        return { offset, size, objection };
      },
    };
  };
}

function untypedForm(chip: Chip, verb: string, mode: string): MergeForm {
  return {
    allowsGaps: false,
    maxParts: 4,
    maxSize: 16,
    dependsOn: [execRange(64)],
    refusal: (parts: readonly ShapedAccess[]) =>
      dwordsOf(parts) === 3 && !chip.hasBufferDwordx3
        ? `${chip.name} has no buffer access of 3 dwords`
        : undefined,
    emit(parts: readonly ShapedAccess[], at) {
      emitWider(chip, parts, at, {
        opcode: `BUFFER_${verb}_${spellDwords(dwordsOf(parts))}${mode}`,
      });
    },
  };
}

/** Whether the program lets one component that is out of bounds affect its neighbours. */
export function hasRelaxedBounds(subtarget: AmdgpuSubtarget): boolean {
  const flag = /!"amdgpu\.tbuffer\.oob\.mode", i32 (\d+)/.exec(subtarget.module.source.text);
  return flag ? flag[1] === RELAXED : subtarget.feature('relaxed-buffer-oob-mode') === true;
}

export function typedBufferShapes(chip: Chip, isRelaxed: () => boolean): ShapeFinder {
  const formFor = formCache();
  let formats: readonly BufferFormat[] | undefined;
  let relaxed: boolean | undefined;
  return (opcode) => {
    const match = TYPED.exec(opcode);
    if (match === null) return undefined;
    const [, verb, { length: components }, mode, addressing] = match;
    const known = (formats ??= bufferFormats(chip));
    const form = formFor(verb + mode, () => typedForm(chip, known, verb, mode));
    return {
      ...layout(verb, addressing),
      settingCount: 3,
      dwords: components,
      merging: { class: 'tbuffer', form },
      read(values) {
        const reading = readTyped(values, components, verb === 'STORE', known);
        relaxed ??= isRelaxed();
        return relaxed ? reading : { ...reading, objection: reading.objection ?? STRICT_BOUNDS };
      },
    };
  };
}

function readTyped(
  [offset, code, policy, swizzle]: readonly number[],
  components: number,
  isStore: boolean,
  formats: readonly BufferFormat[],
): Reading {
  const format = formats.find((candidate) => candidate.code === code);
  // A load ignores the format's further components, but a store fills them in.
  const spare = (format?.components ?? 0) - components;
  if (format === undefined || swizzle !== 0 || spare < 0 || (isStore && spare > 0)) {
    const objection =
      swizzle !== 0 ? SWIZZLED : 'its format does not match its registers one to one';
    return { offset, size: 4 * components, objection, isOpaque: true };
  }
  const { componentBytes, numeric } = format;
  return {
    offset,
    size: components * componentBytes,
    settings: `${componentBytes} ${numeric} ${policy}`,
    objection: misalignment(offset, componentBytes),
  };
}

function typedForm(
  chip: Chip,
  formats: readonly BufferFormat[],
  verb: string,
  mode: string,
): MergeForm {
  const widened = (parts: readonly ShapedAccess[]): BufferFormat | undefined => {
    const { sources, shape } = parts[0];
    const narrow = formats.find(({ code }) => code === sources[shape.offsetIndex + 1].value);
    return formats.find(
      ({ componentBytes, components, numeric }) =>
        componentBytes === narrow?.componentBytes &&
        numeric === narrow.numeric &&
        components === dwordsOf(parts),
    );
  };
  return {
    allowsGaps: false,
    maxParts: 4,
    maxSize: 16,
    dependsOn: [execRange(64)],
    refusal(parts: readonly ShapedAccess[]) {
      const format = widened(parts);
      if (format === undefined) return `there is no such format with ${dwordsOf(parts)} components`;
      const alignment = Math.min(4, format.components * format.componentBytes);
      return parts[0].offset % alignment === 0
        ? undefined
        : 'the wider access would not be aligned';
    },
    emit(parts: readonly ShapedAccess[], at) {
      const sources = parts[0].sources.map(reuse);
      sources[parts[0].shape.offsetIndex + 1] = String(widened(parts)?.code);
      const opcode = `TBUFFER_${verb}_FORMAT_${'XYZW'.slice(0, dwordsOf(parts))}${mode}`;
      emitWider(chip, parts, at, { opcode, sources });
    },
  };
}
