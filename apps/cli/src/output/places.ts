// The wording of places in machine code.
import type { BinaryInstance, BinaryPlace, Diagnostic, Location, Position } from '@gpuc/ir';
import { templateOf } from '../baseline/identity.js';
import { counted } from './text.js';

const MAX_NAME_LENGTH = 160;
const MAX_LISTED = 3;

/** Machine code has no line to open, so the user's own source stands for it where that is known. */
export function linePlaceOf(location: Location): Position {
  return (location.binary && location.source) ?? location;
}

export function hexOffset(offset: number): string {
  return `+0x${offset.toString(16)}`;
}

function shortName({ name }: BinaryInstance): string {
  return name.length <= MAX_NAME_LENGTH ? name : `${name.slice(0, MAX_NAME_LENGTH)}...`;
}

export function binaryPlaceText(place: BinaryPlace): string {
  const member = place.member === undefined ? '' : `, in ${place.member}`;
  return `at ${shortName(place)}${hexOffset(place.offset)}, for ${place.target}${member}`;
}

/** Where else a finding shows. Undefined if it is nowhere else. */
export function instancesText({ instances = [] }: Diagnostic): string | undefined {
  if (instances.length < 2) return undefined;
  const targets = [...new Set(instances.map(({ target }) => target))];
  const bySymbol = [...new Map(instances.map((each) => [each.symbol, each])).values()];
  const names = [
    ...new Set(
      bySymbol.map(bySymbol.length > MAX_LISTED ? ({ name }) => templateOf(name) : shortName),
    ),
  ];
  const more = names.length > MAX_LISTED ? ', ...' : '';
  const functions = `${counted(bySymbol.length, 'function')} (${names.slice(0, MAX_LISTED).join(', ')}${more})`;
  return `it shows at ${instances.length} places in ${functions}, for ${targets.join(', ')}`;
}
