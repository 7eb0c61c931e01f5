// What the memory instructions do, written from the hardware's side and without the target's tables.
import type { MirOperand } from '@gpuc/ir';
import { LOCAL_APERTURE, mix, type Machine, type Space } from './machine.js';

/** Returns the dwords that it loads, if any. */
type Semantics = (machine: Machine, sources: MirOperand[], match: string[]) => number[];

/** A run of equally sized elements in memory. */
interface Place {
  readonly space: Space;
  readonly address: number;
  readonly size: number;
  readonly count: number;
}

const WIDTH = '(U?BYTE|DWORD(?:X\\d+)?)';
/** Bytes in a component and the number of components, by data format up to gfx9. */
const DATA_FORMATS: Partial<Record<number, string>> = {
  2: '2x1',
  5: '2x2',
  12: '2x4',
  4: '4x1',
  11: '4x2',
  13: '4x3',
  14: '4x4',
};
/** The same for the unsigned formats of gfx10, and of gfx11 on. The next two are sint and float. */
const UNIFIED_FORMATS: readonly Partial<Record<number, string>>[] = [
  { 11: '2x1', 27: '2x2', 69: '2x4', 20: '4x1', 62: '4x2', 72: '4x3', 75: '4x4' },
  { 11: '2x1', 27: '2x2', 55: '2x4', 20: '4x1', 48: '4x2', 58: '4x3', 61: '4x4' },
];

export const MEMORY_SEMANTICS: readonly (readonly [RegExp, Semantics])[] = [
  [/^DS_(READ|WRITE)(2|2ST64|)_[BU](\d+)/, ds],
  [/^S_(BUFFER_|)LOAD_(DWORD(?:X\d+)?)_(SGPR_|)IMM/, scalar],
  [new RegExp(`^(GLOBAL|FLAT)_(LOAD|STORE)_${WIDTH}(_SADDR|)$`), flat],
  [new RegExp(`^BUFFER_(LOAD|STORE)_${WIDTH}(?:_VBUFFER)?_(OFFSET|OFFEN)`), buffer],
  [/^TBUFFER_(LOAD|STORE)_FORMAT_([XYZW]+)(?:_VBUFFER)?_(OFFSET|OFFEN)/, typedBuffer],
  [/^IMAGE_LOAD_V\d/, image],
];

function transfer(machine: Machine, place: Place, data: MirOperand | undefined): number[] {
  const { space, address, size, count } = place;
  const addresses = Array.from({ length: count }, (_, index) => address + index * size);
  if (data === undefined) return addresses.map((at) => machine.load(space, at, size));
  const values = machine.read(data);
  if (values.length !== count) throw new Error(`${data.text} is not ${count} dwords wide`);
  if (machine.isActive)
    addresses.forEach((at, index) => machine.store(space, at, size, values[index]));
  return [];
}

function extent(width: string): { size: number; count: number } {
  return width.endsWith('BYTE')
    ? { size: 1, count: 1 }
    : { size: 4, count: Number(width.slice(6) || 1) };
}

function field({ value }: MirOperand, low: number, high: number): number {
  if (!Number.isInteger(value) || value < low || value > high) {
    throw new Error(`the offset ${value} is outside ${low} to ${high}`);
  }
  return value;
}

function ds(machine: Machine, sources: MirOperand[], [verb, pair, bits]: string[]): number[] {
  const bytes = Number(bits) / 8;
  const ways = pair === '' ? 1 : 2;
  const [base] = machine.read(sources[0]);
  const data = verb === 'WRITE' ? sources.splice(1, ways) : [];
  const space = sources[1 + ways].value === 0 ? 'local' : 'region';
  const [limit] = machine.generation < 9 ? machine.named('$m0') : [Infinity];
  return sources.slice(1, 1 + ways).flatMap((operand, way) => {
    // A single offset is a 16-bit field, which MIR may print as a negative number.
    const single = (): number => field(operand, -0x8000, 0xffff) & 0xffff;
    const offset = ways === 1 ? single() : field(operand, 0, 255) * bytes * (pair === '2' ? 1 : 64);
    const place = {
      space,
      address: base + offset,
      size: Math.min(bytes, 4),
      count: Math.ceil(bytes / 4),
    } as const;
    if (place.address < limit) return transfer(machine, place, data.at(way));
    return verb === 'WRITE' ? [] : Array<number>(place.count).fill(0);
  });
}

function scalar(machine: Machine, sources: MirOperand[], [, width, register]: string[]): number[] {
  const { size, count } = extent(width);
  if (![1, 2, 4, 8, 16].includes(count) && machine.generation < 12) throw new Error(`no ${width}`);
  const [extra] = register === '' ? [0] : machine.read(sources.splice(1, 1)[0]);
  const offset = sources[1].value * (machine.generation < 8 ? 4 : 1);
  const address = machine.readWide(sources[0]) + extra + offset;
  return transfer(machine, { space: 'global', address, size, count }, undefined);
}

function flat(
  machine: Machine,
  sources: MirOperand[],
  [segment, verb, width, saddr]: string[],
): number[] {
  const { generation } = machine;
  const data = verb === 'STORE' ? sources.splice(1, 1)[0] : undefined;
  if (saddr !== '' && verb === 'LOAD') sources.unshift(...sources.splice(1, 1));
  const base =
    saddr === ''
      ? machine.readWide(sources[0])
      : machine.read(sources[0])[0] + machine.readWide(sources.splice(1, 1)[0]);
  const limit = generation < 9 ? 1 : generation === 10 ? 2048 : generation < 12 ? 4096 : 2 ** 23;
  const offset = field(sources[1], segment === 'FLAT' && generation < 12 ? 0 : -limit, limit - 1);
  const isLocal = segment === 'FLAT' && Math.floor(base / 2 ** 32) === LOCAL_APERTURE;
  const address = (isLocal ? base % 2 ** 32 : base) + offset;
  return transfer(
    machine,
    { space: isLocal ? 'local' : 'global', address, ...extent(width) },
    data,
  );
}

/** Takes the data and the address off the front of `sources`. */
function bufferAddress(
  machine: Machine,
  sources: MirOperand[],
  verb: string,
  mode: string,
): [MirOperand | undefined, number] {
  const data = verb === 'STORE' ? sources.shift() : undefined;
  const [lane] = mode === 'OFFEN' ? machine.read(sources.splice(0, 1)[0]) : [0];
  const [descriptor, scalarOffset, offset] = sources.splice(0, 3);
  return [data, machine.readWide(descriptor) + lane + machine.read(scalarOffset)[0] + offset.value];
}

function buffer(machine: Machine, sources: MirOperand[], [verb, width, mode]: string[]): number[] {
  const [data, address] = bufferAddress(machine, sources, verb, mode);
  return transfer(machine, { space: 'global', address, ...extent(width) }, data);
}

function typedBuffer(
  machine: Machine,
  sources: MirOperand[],
  [verb, names, mode]: string[],
): number[] {
  const [data, address] = bufferAddress(machine, sources, verb, mode);
  const { size, count, numeric } = decodeFormat(machine.generation, sources[0].value);
  if (count !== names.length) throw new Error(`format ${sources[0].value} does not suit ${names}`);
  const loaded = transfer(machine, { space: 'global', address, size, count }, data);
  return loaded.map((raw) => mix(raw, numeric));
}

function decodeFormat(
  generation: number,
  code: number,
): { size: number; count: number; numeric: number } {
  const unified = UNIFIED_FORMATS[generation === 10 ? 0 : 1];
  const numeric = generation < 10 ? code >> 4 : [0, 1, 2].findIndex((step) => unified[code - step]);
  const layout = generation < 10 ? DATA_FORMATS[code & 15] : unified[code - numeric];
  if (layout === undefined || numeric < 0) throw new Error(`unknown buffer format ${code}`);
  const [size, count] = layout.split('x').map(Number);
  return { size, count, numeric };
}

/** A texel is four dwords at the descriptor's base, coloured by the coordinates and settings. */
function image(machine: Machine, sources: MirOperand[]): number[] {
  const first = sources.findIndex((source) => source.kind === 'immediate');
  const base = machine.readWide(sources[first - 1]);
  const others = sources
    .filter((_, index) => index !== first)
    .flatMap((source) => machine.read(source));
  return [0, 1, 2, 3]
    .filter((component) => (sources[first].value >> component) & 1)
    .map((component) => mix(machine.load('global', base + 4 * component, 4), ...others));
}
