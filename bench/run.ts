import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync, mkdirSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { buildCorpus } from '../scripts/corpus.js';
import type { BenchCase, ScaleCase, SpeedCase, Workspace } from './case.js';
import { measureSideBySide, type Measurement } from './measure.js';

interface Row {
  readonly cells: readonly string[];
  readonly met: boolean;
}

const GROWTH_LIMIT = 12;
const HEADINGS = {
  speed: ['Job', 'Beside', 'gpuc', 'Peer', 'Time ratio', 'Target'],
  scale: ['Input', 'Size', 'At that size', 'At ten times', 'Time growth', 'Memory growth'],
};

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: 'string' }, only: { type: 'string' }, kind: { type: 'string' } },
});
const shared = resolve(positionals.at(0) ?? '../shared');

async function loadCases(): Promise<BenchCase[]> {
  const folder = join(import.meta.dirname, 'cases');
  const cases: BenchCase[] = [];
  for (const name of readdirSync(folder).sort()) {
    const file = (await import(pathToFileURL(join(folder, name)).href)) as {
      default?: BenchCase[];
    };
    cases.push(...(file.default ?? []));
  }
  return cases.filter(({ title }) => new RegExp(flags.only ?? '').test(title));
}

function createWorkspace(folder: string): Workspace {
  const corpora = new Map<string, string>();
  const corpusPath = (name: string): string => {
    const [chip] = name.split('/');
    const corpus = corpora.get(chip) ?? buildCorpus(shared, chip.startsWith('gfx') ? [chip] : []);
    corpora.set(chip, corpus);
    return join(corpus, name);
  };
  const scratch = (name: string): string => join(folder, name);
  return {
    corpusPath,
    corpusText: (name) => readFileSync(corpusPath(name), 'utf8'),
    scratch,
    write(name, content): string {
      mkdirSync(dirname(scratch(name)), { recursive: true });
      writeFileSync(scratch(name), content);
      return scratch(name);
    },
  };
}

function show({ milliseconds, peakMegabytes }: Measurement): string {
  const time = `${milliseconds.toFixed(0)} ms`;
  return peakMegabytes === undefined ? time : `${time}, ${peakMegabytes.toFixed(0)} MB`;
}

function runSpeed(speed: SpeedCase, workspace: Workspace): Row {
  const commands = speed.prepare(workspace);
  const { isLong, statuses, limit, mostMegabytes = Infinity } = speed;
  const trial = isLong ? { runs: 1, warmUps: 0 } : { runs: Number(flags.runs ?? 7) };
  const both = [commands.ours, commands.peer];
  const [ours, peer] = measureSideBySide(both, { ...trial, statuses }, workspace);
  const ratio = ours.milliseconds / peer.milliseconds;
  const target = mostMegabytes === Infinity ? String(limit) : `${limit}, ${mostMegabytes} MB`;
  return {
    cells: [speed.title, speed.peerTitle, show(ours), show(peer), ratio.toFixed(2), target],
    met: ratio <= limit && (ours.peakMegabytes ?? 0) <= mostMegabytes,
  };
}

function runScale(scale: ScaleCase, workspace: Workspace): Row {
  const trial = { runs: Number(flags.runs ?? 3), statuses: scale.statuses };
  // One size after the other, since a case may reuse a file's name.
  const [small, large] = [scale.size, scale.size * 10].flatMap((size) =>
    measureSideBySide([scale.prepare(workspace, size)], trial, workspace),
  );
  const time = large.milliseconds / small.milliseconds;
  const memory = (large.peakMegabytes ?? NaN) / (small.peakMegabytes ?? NaN);
  const growth = [time, memory].map((factor) => (isNaN(factor) ? 'unknown' : factor.toFixed(1)));
  return {
    cells: [scale.title, scale.size.toLocaleString('en'), show(small), show(large), ...growth],
    met: !(time > GROWTH_LIMIT || memory > GROWTH_LIMIT),
  };
}

function printRow(cells: readonly string[]): void {
  console.log(`| ${cells.join(' | ')} |`);
}

const cases = await loadCases();
const folder = mkdtempSync(join(tmpdir(), 'gpuc-bench-'));
try {
  const workspace = createWorkspace(folder);
  const missed: string[] = [];
  const skipped: string[] = [];
  console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.versions.node}`);
  for (const kind of ['speed', 'scale'] as const) {
    const chosen = cases.filter((one) => one.kind === kind && kind === (flags.kind ?? kind));
    if (chosen.length === 0) continue;
    console.log();
    printRow(HEADINGS[kind]);
    printRow(HEADINGS[kind].map(() => '---'));
    for (const one of chosen) {
      if (one.needs !== undefined && !process.env[one.needs]) {
        skipped.push(`Skipped, since ${one.needs} is not set: ${one.title}`);
        continue;
      }
      const row = one.kind === 'speed' ? runSpeed(one, workspace) : runScale(one, workspace);
      printRow(row.cells);
      if (!row.met) missed.push(one.title);
    }
  }
  for (const line of skipped) console.log(`\n${line}`);
  for (const title of missed) console.log(`\nMissed its target: ${title}`);
  process.exitCode = missed.length > 0 ? 1 : 0;
} finally {
  rmSync(folder, { recursive: true, force: true });
}
