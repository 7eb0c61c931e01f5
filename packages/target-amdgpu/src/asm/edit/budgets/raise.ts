// Raises numbers where the source states them outside macros. The caller reads the result again.
import type { Counts } from './counts.js';

const VALUE = String.raw`([^;\r\n]*?)(?=[ \t]*(?:;|//|/\*|\r|$))`;
const DESCRIPTOR = /^[ \t]*\.amdhsa_kernel[ \t]+"?([^\s";]+)[^]*?\.end_amdhsa_kernel/gm;
const FIELD = new RegExp(String.raw`^([ \t]*\.amdhsa_(\w+)[ \t]+)${VALUE}`, 'gm');
const SYMBOL = new RegExp(String.raw`^([ \t]*\.set[ \t]+(?:\.L)?([^\s,]+),[ \t]*)${VALUE}`, 'gm');
const KERNELS = /^[ \t]*amdhsa\.kernels:[^]*?\.end_amdgpu_metadata/gm;
const COUNT = /(\.([vsa]gpr_count):[ \t]*)(\w+)/g;

/** An expression stays, so that it goes on following whatever it names. */
function raised(text: string, pattern: RegExp, counts: Counts | undefined): string {
  return text.replace(pattern, (whole, lead: string, name: string, value: string) => {
    const least = counts?.get(name);
    if (least === undefined || Number(value) >= least) return whole;
    return lead + (Number.isNaN(Number(value)) ? `max(${value}, ${least})` : least);
  });
}

export function raiseSymbols(text: string, counts: Counts): string {
  return raised(text, SYMBOL, counts);
}

export function raiseDescriptors(text: string, byKernel: ReadonlyMap<string, Counts>): string {
  return text.replace(DESCRIPTOR, (block, name: string) =>
    raised(block, FIELD, byKernel.get(name)),
  );
}

export function raiseMetadata(text: string, byKernel: ReadonlyMap<string, Counts>): string {
  return text.replace(KERNELS, (list) => {
    const dash = /^[ \t]*-(?=\s)/m.exec(list)?.[0] ?? '-';
    const entries = list.split(new RegExp(String.raw`^(?=${dash}\s)`, 'm'));
    const nameIn = (entry: string): string =>
      /\.symbol:\s*['"]?([^\s'",]+)\.kd\b/.exec(entry)?.[1] ?? '';
    return entries.map((entry) => raised(entry, COUNT, byKernel.get(nameIn(entry)))).join('');
  });
}

/** The text of each field, by kernel. */
export function writtenFields(text: string): Map<string, Map<string, string>> {
  return new Map(
    Array.from(text.matchAll(DESCRIPTOR), ([block, name]) => [
      name,
      new Map(Array.from(block.matchAll(FIELD), ([, , field, value]) => [field, value])),
    ]),
  );
}
