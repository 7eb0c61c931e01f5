import type { BinaryPlace, Location } from '@gpuc/ir';
import { demangle } from '../../objects/demangle.js';
import type { ElfFile } from '../../objects/elf-file.js';
import { lineLookupOf } from '../../objects/line-table.js';
import { SourceLines } from '../source-lines.js';
import type { Placer } from './code-listing.js';

/** How many instructions are shown before and after a finding's own. */
const CONTEXT = 2;

/** Adds to a position in an object's listing what users can find it by. */
export function placerOf(elf: ElfFile, target: string, member: string | undefined): Placer {
  const lineAt = lineLookupOf(elf);
  const sourceLines = new SourceLines();
  const names = new Map<string, string>();
  return (spot, listed): Location => {
    const { section, offset, text: instruction } = spot;
    const symbol = spot.symbol?.name ?? section.name;
    const name = names.get(symbol) ?? demangle(symbol);
    names.set(symbol, name);
    const start = spot.symbol?.offset ?? 0;
    const binary: BinaryPlace = {
      member,
      target,
      symbol,
      name,
      offset: offset - start,
      address: section.address + offset,
      instruction,
      around: spot
        .instructionsAround(CONTEXT)
        .map((each) => ({ offset: each.offset - start, text: each.text })),
    };
    const line = section.index === undefined ? undefined : lineAt(section.index, offset);
    return { ...listed, binary, ...(line && { source: sourceLines.positionOf(line) }) };
  };
}
