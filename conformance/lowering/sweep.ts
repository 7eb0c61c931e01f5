// Lowers each module of a folder with pauses, beside llc alone, and lists the differences by kind.
//
//   tsx conformance/lowering/sweep.ts FOLDER [--count=N] [--only=REGEX] [--pauses=A,B] [--keep=DIR] [--newer]
//
// A pause is `merging`, `waits`, `branches`, `elsewhere` or the name of one of llc's passes. With
// `own`, gpuc's passes run (or those of `--passes`), and the code's size and speed are added up as well.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { differencesBetween, measuresOf } from './compare.js';
import { compiledModule, moduleNames } from './modules.js';
import { lowerWithPause, PAUSES, placeFor, stallsIn } from './pauses.js';

const text = { type: 'string' } as const;
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    count: text,
    only: text,
    pauses: text,
    passes: text,
    keep: text,
    newer: { type: 'boolean' },
  },
});
const [folder] = positionals;
const pauses = flags.pauses?.split(/,(?!\d)/) ?? PAUSES;
const tallies = new Map(pauses.map((pause) => [pause, new Map()]));
const totals = new Map();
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
if (totals.size > 0) console.table(Object.fromEntries(totals));

async function measure(output, { name, assembly, target }) {
  const [ours, theirs] = [measuresOf(output), measuresOf(assembly)];
  ours.stalls = await stallsIn(output, target);
  theirs.stalls = await stallsIn(assembly, target);
  for (const [key, value] of Object.entries(ours)) {
    if (value === undefined || theirs[key] === undefined) continue;
    const total = totals.get(key) ?? { gpuc: 0, llc: 0, better: 0, equal: 0, worse: 0 };
    total.gpuc += value;
    total.llc += theirs[key];
    total[['better', 'equal', 'worse'][Math.sign(value - theirs[key]) + 1]]++;
    totals.set(key, total);
    if (value > theirs[key]) console.log(`${name}: ${key} ${value}, not ${theirs[key]}`);
  }
}

async function compare(module, place) {
  const { output, diagnostics } = await lowerWithPause(module, place, flags.passes);
  const title = `${module.name} ${Object.values(module.target).join(' ').trim()} at ${place}`;
  if (output === undefined) {
    const { rule, message, notes = [] } = diagnostics.at(-1);
    const said = [message, ...notes.map((note) => note.message.slice(0, 300))];
    console.log(`${title}: refused: ${said.join(' | ').replaceAll('\n', ' ')}`);
    return [`refused (${rule})`];
  }
  if (place === 'own') await measure(output, module);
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
