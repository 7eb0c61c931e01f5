import { definePass, runPipeline } from '@gpuc/ir';
import { ldsAnalysis } from '@gpuc/ir/machine';
import lds from '@gpuc/pass-lds';
import waitcnt from '@gpuc/pass-waitcnt';
import amdgpu from '@gpuc/target-amdgpu';
import { generateLdsKernel, ldsConflictsIn, runWorkGroup } from '@gpuc/testkit';

export async function run(
  content,
  {
    passes = 'check-waits,check-lds',
    cpu = 'gfx942',
    size = undefined,
    name = 'k.s',
    plugins = [],
    ...rest
  } = {},
) {
  const result = await runPipeline({
    plugins: [amdgpu, waitcnt, lds, ...plugins],
    input: { name, content },
    passes,
    target: {
      cpu: content.includes('.amdgcn_target') ? undefined : cpu,
      workGroupSize: size && [size].flat(),
    },
    ...rest,
  });
  if (result.status === 2) throw new Error(result.diagnostics.at(-1).message);
  return result;
}

export async function findings(content, options = {}) {
  const { diagnostics } = await run(content, options);
  return diagnostics.map(({ location, severity, rule }) => `${location.line} ${severity} ${rule}`);
}

/** What the analysis says of a kernel, by line. */
export async function analyse(content, size, cpu = 'gfx942') {
  let said = { states: new Map(), unfinished: [], races: [], undecided: [] };
  const line = (instruction) => instruction.location.line;
  const probe = definePass({
    name: 'probe',
    summary: '',
    levels: ['machine'],
    analyses: [ldsAnalysis],
    run(_, context) {
      const facts = context.analysis(ldsAnalysis);
      if (facts === undefined) return;
      const { races, undecided } = facts.faults();
      said = {
        states: new Map(facts.sites.map((site) => [line(site.instruction), site.states()])),
        unfinished: facts.unfinished().map(({ kind, operation, at, witness }) => ({
          key: `${kind} ${line(operation.instruction)} ${line(at)}`,
          isShown: witness !== undefined,
        })),
        races: races.map(({ earlier, later }) => [
          line(earlier.instruction),
          line(later.instruction),
        ]),
        undecided: undecided.map(line),
      };
    },
  });
  await run(content, { passes: 'probe', size, cpu, plugins: [{ apiVersion: 1, passes: [probe] }] });
  return said;
}

function covers({ wave, lanes, values: [value] }, event) {
  if (wave !== event.wave) return false;
  const rests = new Set();
  for (const [lane, at] of event.addresses) {
    if (lanes[lane] !== lane && !lanes.includes(lane)) return false;
    if (value.kind === 'range' && (at < value.min || at > value.max)) return false;
    if (value.lanes !== undefined) rests.add((at - value.lanes[lane]) >>> 0);
  }
  return rests.size === 0 || (rests.size === 1 && (value.kind === 'offset' || rests.has(0)));
}

/** s4 to s7, then the lowest bit of what each wave loads. */
const LAUNCHES = [
  [4, 0, 0, 50, 0b010],
  [1, 3, 3, 1024, 0b111],
  [5, 8, 1, 0, 0b101],
  [3, 3, 3, 3, 0b000],
  [2, 1, 2, 100, 0b001],
];
/** For a witness that those launches miss. */
const MORE_LAUNCHES = [
  [3, 4, 1, 2, 5, 7, 18],
  [64, 96, 128, 192],
].flatMap((counts) =>
  [0, 7, 1, 2, 3, 4, 5, 6].flatMap((bits) =>
    counts.flatMap((trips) =>
      [0, 1, 2, 3].flatMap((choice) =>
        [1024, 0, 3, 64, 128].map((bound) => [trips, choice, choice, bound, bits]),
      ),
    ),
  ),
);

/** The lines of the events whose addresses or lanes the analysis has wrong. */
export function wrongAddresses(said, events) {
  return events
    .filter((event) => event.addresses.size > 0)
    .filter((event) => !said.states.get(event.line)?.some((state) => covers(state, event)))
    .map(({ line }) => line);
}

/** Compares the analysis of a generated kernel with its runs. */
export async function judge(seed) {
  const { text, workItems } = generateLdsKernel(seed);
  const said = await analyse(text, workItems);
  const faults = [];
  const listed = new Set(said.unfinished.map(({ key }) => key));
  const doubted = new Set([...said.undecided, ...said.races.flat()]);
  const unseen = new Set([
    ...said.unfinished.filter(({ isShown }) => isShown).map(({ key }) => key),
    ...said.races.map(([earlier, later]) => `race ${earlier} ${later}`),
  ]);
  const witnesses = unseen.size;
  for (const [index, launch] of [...LAUNCHES, ...MORE_LAUNCHES].entries()) {
    if (index >= LAUNCHES.length && unseen.size === 0) break;
    const events = runWorkGroup(text, {
      workItems,
      argument: (name) => launch[Number(name.slice(1)) - 4] ?? 0,
      memory: (offset) =>
        ((Math.imul(offset, 0x9e3779b1) >>> 9) & ~1) | ((launch[4] >> (offset >> 8)) & 1),
    });
    faults.push(...wrongAddresses(said, events).map((line) => `wrong address at ${line}`));
    for (const { kind, earlier, at, isHarmful } of ldsConflictsIn(events)) {
      const key = `${kind} ${earlier} ${at}`;
      if (isHarmful || kind === 'dma') unseen.delete(key);
      if (kind === 'race' ? !doubted.has(earlier) || !doubted.has(at) : !listed.has(key))
        faults.push(`called apart: ${key}`);
    }
  }
  faults.push(...[...unseen].map((key) => `never seen: ${key}`));
  return {
    witnesses,
    accesses: said.states.size,
    undecided: said.undecided.length,
    faults: [...new Set(faults)].map((fault) => `seed ${seed}: ${fault}`),
  };
}
