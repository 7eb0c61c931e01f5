// Lines the instructions that ran up with those that gpuc read.
import type { Instruction, Module } from '@gpuc/ir';
import type { Decoded } from './simulate/decode.js';
import type { Image } from './simulate/link.js';

/** What the AMDGPU target's assembly format adds to an instruction. */
interface Placed extends Instruction {
  readonly address?: number;
  readonly nextAddress?: number;
}

/** gpuc starts each section at a multiple of this. */
const SECTION_SPACING = 2 ** 16;

const NOP = 0xbf800000;

const OPCODES: Readonly<Record<Decoded['unit'], RegExp>> = {
  scalar: /^s_(?!wait|load)/,
  wait: /^s_wait/,
  vector: /^v_/,
  'vector-memory': /^(?:buffer|global)_/,
  lds: /^ds_/,
  'scalar-memory': /^s_load/,
};

/**
 * For the address of each instruction that ran, the line where gpuc has an instruction of the same kind
 * and size at the same offset of a section. If it has none, says which.
 */
export function matchLayout(
  module: Module,
  image: Image,
  code: ReadonlyMap<number, Decoded>,
): Map<number, number[]> | string {
  const read = new Map<number, Placed>();
  for (const { instructions } of module.functions.flatMap(({ blocks }) => blocks)) {
    for (const each of instructions as readonly Placed[]) read.set(each.address ?? -1, each);
  }
  const bases = new Set([...read.keys()].map((address) => address - (address % SECTION_SPACING)));
  const lines = new Map<number, number[]>();
  for (const [start, ran] of bySection(image, code)) {
    const differs = (base: number): [number, Decoded] | undefined =>
      ran.find(([address, { unit, name, size }]) => {
        const at = base + address - start;
        const found = read.get(at);
        if (found === undefined || !OPCODES[unit].test(found.opcode)) return true;
        // On gfx10.1 llvm-mc puts an `s_nop` after some branches, which gpuc counts as part of them.
        const hasNop =
          /^(?:branch|call)/.test(name) && image.memory.readUInt32LE(address + size) === NOP;
        const extra = (found.nextAddress ?? at) - at - size;
        return extra !== 0 && !(extra === 4 && hasNop);
      });
    // Short sections may look alike, so each that fits counts.
    const fitting = [...bases].filter((base) => differs(base) === undefined);
    if (fitting.length === 0) {
      const address = Math.max(...[...bases].map((base) => differs(base)?.[0] ?? 0));
      const { unit, size } = code.get(address) ?? {};
      return `gpuc has no ${unit} instruction of ${size} bytes at offset ${address - start}`;
    }
    for (const [address] of ran) {
      const lineIn = (base: number): number =>
        read.get(base + address - start)?.location?.line ?? 0;
      lines.set(address, fitting.map(lineIn));
    }
  }
  return lines;
}

/** Without `s_nop`, which may be padding. */
function bySection(
  { sections }: Image,
  code: ReadonlyMap<number, Decoded>,
): Map<number, [number, Decoded][]> {
  const groups = new Map<number, [number, Decoded][]>();
  const ran = [...code].filter(([, { name }]) => name !== 'nothing').sort(([a], [b]) => a - b);
  let section = 0;
  for (const entry of ran) {
    while (sections[section + 1] <= entry[0]) section++;
    const start = sections[section];
    if (groups.get(start)?.push(entry) === undefined) groups.set(start, [entry]);
  }
  return groups;
}
