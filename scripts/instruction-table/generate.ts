// Writes packages/target-amdgpu/tables from the MC layer of LLVM 22: `pnpm instruction-table`.
// Needs a C++ compiler, Node's headers and Debian's llvm-22-dev. Given chips, it redoes only theirs.
import { execFileSync, spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync, constants } from 'node:zlib';
import { chips, type Chip } from '../../packages/target-amdgpu/src/isa/chips.js';
import type * as Packed from '../../packages/target-amdgpu/src/isa/table/packed.js';
import { aliasesOf } from './aliases.js';
import { FormLearner, subjectsOf, type LearnedForm } from './forms.js';
import { mc } from './mc.js';
import { namedRegisters, symbolsOf } from './names.js';
import { pack } from './pack.js';
import { seedsOfChip, type Seed } from './seeds.js';

const TABLES = join(import.meta.dirname, '../../packages/target-amdgpu/tables');
const version = execFileSync('llvm-config-22', ['--version'], { encoding: 'utf8' }).trim();
const source = `LLVM ${version}, Apache-2.0 WITH LLVM-exception`;
const processors = spawnSync('llc-22', ['-mtriple=amdgcn', '-mcpu=help']).stderr.toString();

/** The hardware has 16-bit register halves, whether or not LLVM uses them by default. */
function featuresOf(chip: Chip, waveSize: number): string {
  return `+wavefrontsize${waveSize}${chip.generation >= 11 ? ',+real-true16' : ''}`;
}

function seedsOf(chip: Chip, waveSize: number): Seed[] {
  mc.selectChip(chip.name, featuresOf(chip, waveSize));
  return seedsOfChip(chip.generation);
}

/** Equal for chips with the same instruction set. */
function fingerprint(chip: Chip): string {
  const seeds = seedsOf(chip, chip.waveSizes[0]);
  const passes = ({ text, opcode }: Seed): number =>
    /mfma/.test(text) ? mc.latency(opcode.id) : 0;
  const forms = seeds.map((seed) => `${seed.opcode.id} ${seed.text} ${passes(seed)}`);
  return [...forms, ...namedRegisters(seeds), JSON.stringify(symbolsOf(seeds))].join('\n');
}

function tableOf(chip: Chip): Packed.Table {
  const learner = new FormLearner(chip.generation);
  const byWaveSize = new Map<32 | 64, LearnedForm[]>();
  let seeds: Seed[] = [];
  for (const waveSize of chip.waveSizes.toReversed()) {
    seeds = seedsOf(chip, waveSize);
    const forms = seeds.flatMap(subjectsOf).map((subject) => learner.learn(subject));
    byWaveSize.set(waveSize, forms);
  }
  const packed = pack(byWaveSize);
  const aliases = aliasesOf(chip.name, featuresOf(chip, chip.waveSizes[0]), seeds, packed.rows);
  return {
    source,
    ...packed,
    aliases,
    namedRegisters: namedRegisters(seeds),
    symbols: symbolsOf(seeds),
  };
}

function write(chip: Chip): void {
  const table = tableOf(chip);
  const params = { [constants.BROTLI_PARAM_QUALITY]: 10 };
  const bytes = brotliCompressSync(JSON.stringify(table), { params });
  writeFileSync(join(TABLES, `${chip.name}.json.br`), bytes);
  const rows = Object.values(table.rows);
  console.log(`${chip.name}: ${rows.length} mnemonics, ${rows.flat().length} forms`);
}

const asked = process.argv.slice(2);
if (asked.length > 0) {
  chips.filter(({ name }) => asked.includes(name)).forEach(write);
} else {
  // LLVM has no disassembler before gfx8.
  const known = chips.filter(
    (chip) => chip.generation >= 8 && processors.includes(` ${chip.name} `),
  );
  const firstWith = new Map<string, Chip>();
  const index = known.map((chip) => {
    const key = fingerprint(chip);
    const first = firstWith.get(key) ?? chip;
    firstWith.set(key, first);
    return [chip.name, first.name];
  });
  const text = JSON.stringify(Object.fromEntries(index), undefined, 2);
  writeFileSync(join(TABLES, 'index.json'), `${text}\n`);
  firstWith.forEach(write);
}
