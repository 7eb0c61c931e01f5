// Lowers each module of a folder with pauses, beside llc alone, and lists the differences by kind.
//
//   tsx conformance/lowering/sweep.ts FOLDER [--count=N] [--only=REGEX] [--pauses=A,B] [--keep=DIR]
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { differencesBetween } from './compare.js';
import { compiledModule, moduleNames } from './modules.js';
import { lowerWithPause, PAUSES, placeFor } from './pauses.js';

const text = { type: 'string' } as const;
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { count: text, only: text, pauses: text, keep: text, newer: { type: 'boolean' } },
});
const [folder] = positionals;
const pauses = flags.pauses?.split(/,(?!\d)/) ?? PAUSES;
const tallies = new Map(pauses.map((pause) => [pause, new Map()]));
let count = 0;

for (const name of moduleNames(folder).filter((each) => new RegExp(flags.only ?? '').test(each))) {
  if (count >= Number(flags.count ?? Infinity)) break;
  const module = compiledModule(folder, name, flags);
  if (module === undefined) continue;
  count++;
  for (const [pause, tally] of tallies) {
    const kinds = await compare(module, placeFor(pause, module));
    for (const kind of kinds) tally.set(kind, (tally.get(kind) ?? 0) + 1);
  }
}

console.log(`\n${count} modules that llc compiles`);
for (const [pause, tally] of tallies) {
  console.log(`${pause}: ${[...tally].map(([kind, total]) => `${kind} ${total}`).join('; ')}`);
}

async function compare(module, place) {
  const { output, diagnostics } = await lowerWithPause(module, place);
  const title = `${module.name} ${Object.values(module.target).join(' ').trim()} at ${place}`;
  if (output === undefined) {
    const { rule, message, notes = [] } = diagnostics.at(-1);
    const said = [message, ...notes.map((note) => note.message.slice(0, 300))];
    console.log(`${title}: refused: ${said.join(' | ').replaceAll('\n', ' ')}`);
    return [`refused (${rule})`];
  }
  const kinds = differencesBetween(output, module.assembly);
  if (kinds.length === 0) return ['same'];
  console.log(`${title}: ${kinds.join('; ')}`);
  if (flags.keep !== undefined) {
    const stem = join(flags.keep, module.name.replaceAll('/', '-'));
    mkdirSync(flags.keep, { recursive: true });
    writeFileSync(`${stem}.llc.s`, module.assembly);
    writeFileSync(`${stem}.${place}.s`, output);
  }
  return kinds;
}
