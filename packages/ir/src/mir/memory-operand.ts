import { excerpt, findOutside, NAME, SyntaxFault, unquote } from './scan.js';
import type { MirAtomicOrdering, MirMemoryOperand, MirPointer } from './types.js';

const ORDERING = '(unordered|monotonic|acquire|release|acq_rel|seq_cst)';
const POINTER = [
  String.raw`%ir\.${NAME}`,
  `@${NAME}`,
  '`[^`]*`',
  String.raw`%(?:fixed-)?stack\.[-\w$.]+`,
  String.raw`call-entry\s+[@&]${NAME}`,
  String.raw`custom\s+"[^"]*"`,
  'stack|got|jump-table|constant-pool|unknown-address',
].join('|');
const ACCESS = new RegExp(
  String.raw`^\(\s*((?:(?:volatile|non-temporal|dereferenceable|invariant|"[^"]*")\s*)*)` +
    String.raw`(load\s+store|load|store)\s*(?:syncscope\("([^"]*)"\)\s*)?` +
    String.raw`(?:${ORDERING}\s*)?(?:${ORDERING}\s*)?` +
    String.raw`(?:\((\w+|<[\w ]+>)\)|(\d+)|unknown-size)\s*` +
    String.raw`(?:(?:from|into|on)\s+(${POINTER})\s*(?:([+-])\s*(\d+)\s*)?)?`,
);
const SETTING = /^\s*(?:(align|basealign|addrspace)\s+(\d+)|!([\w.]+)\s+(!.*\S))\s*$/;
const NO_METADATA: ReadonlyMap<string, string> = new Map();

interface Settings {
  readonly numbers: Partial<Record<string, number>>;
  readonly metadata: ReadonlyMap<string, string>;
}

/** Decodes `(load (s32) from %ir.p, addrspace 1)`, which stands at `at` of its instruction. */
export function parseMemoryOperand(text: string, at: number): MirMemoryOperand {
  const match = ACCESS.exec(text);
  if (match === null || !text.endsWith(')')) {
    throw new SyntaxFault(`expected a memory operand, but found '${excerpt(text)}'`, at);
  }
  const groups: readonly (string | undefined)[] = match;
  const flags: string[] = match[1].match(/"[^"]*"|[\w-]+/g) ?? [];
  const type = groups[6];
  const size = groups[7] === undefined ? sizeOf(type) : Number(groups[7]);
  const pointer = groups[8] === undefined ? undefined : parsePointer(groups[8]);
  const offset = groups[9] === undefined ? 0 : Number(match[9] + match[10]);
  const { numbers, metadata } = parseSettings(text, match[0].length, at);
  const baseAlignment = numbers.basealign ?? numbers.align ?? naturalAlignment(size);
  return {
    loads: match[2].startsWith('load'),
    stores: match[2].endsWith('store'),
    isVolatile: flags.includes('volatile'),
    isInvariant: flags.includes('invariant'),
    flags,
    syncScope: groups[3],
    ordering: groups[4] as MirAtomicOrdering | undefined,
    failureOrdering: groups[5] as MirAtomicOrdering | undefined,
    type,
    size,
    pointer,
    offset,
    alignment: baseAlignment && alignmentAt(baseAlignment, offset),
    baseAlignment,
    addressSpace: numbers.addrspace ?? addressSpaceOf(pointer),
    metadata,
  };
}

function parseSettings(text: string, start: number, at: number): Settings {
  const numbers: Partial<Record<string, number>> = {};
  let metadata: Map<string, string> | undefined;
  const close = text.length - 1;
  for (let comma = start; comma < close;) {
    const end = text[comma] === ',' ? findOutside(text, comma + 1, close, ',') : comma;
    const setting = SETTING.exec(text.slice(comma + 1, end));
    if (setting === null) {
      const message = "expected ', align', ', basealign', ', addrspace', metadata or ')'";
      throw new SyntaxFault(message, at + comma);
    }
    if (setting[1]) numbers[setting[1]] = Number(setting[2]);
    else (metadata ??= new Map()).set(setting[3], setting[4]);
    if (setting[1]?.endsWith('align') && !Number.isInteger(Math.log2(Number(setting[2])))) {
      throw new SyntaxFault('an alignment must be a power of two', at + comma);
    }
    comma = end;
  }
  return { numbers, metadata: metadata ?? NO_METADATA };
}

function parsePointer(text: string): MirPointer {
  if (text.startsWith('%ir.')) return { kind: 'local', text, name: unquote(text.slice(4)) };
  if (text.startsWith('@')) return { kind: 'global', text, name: unquote(text.slice(1)) };
  if (text.startsWith('`')) return { kind: 'constant', text, name: text.slice(1, -1) };
  return { kind: text === 'unknown-address' ? 'unknown' : 'pseudo', text, name: text };
}

function addressSpaceOf(pointer: MirPointer | undefined): number {
  if (pointer?.kind !== 'constant') return 0;
  return Number(/^\w+ addrspace\((\d+)\)/.exec(pointer.name)?.[1] ?? 0);
}

function sizeOf(type: string | undefined): number | undefined {
  const match = /^(?:<(\d+) x )?s(\d+)>?$/.exec(type ?? '');
  return match === null ? undefined : Math.ceil((Number(match[1] ?? 1) * Number(match[2])) / 8);
}

function naturalAlignment(size: number | undefined): number | undefined {
  return size === undefined ? undefined : 2 ** Math.ceil(Math.log2(Math.max(size, 1)));
}

function alignmentAt(baseAlignment: number, offset: number): number {
  let alignment = baseAlignment;
  while (offset % alignment !== 0) alignment /= 2;
  return alignment;
}
