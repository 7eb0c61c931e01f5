import { runPipeline, type PipelineResult, type Plugin } from '@gpuc/ir';
import { chipOrFamily } from './chips.js';
import type { GeneratedAssembly } from './generate/index.js';
import {
  complaintOf,
  isIncomplete,
  isRefusal,
  judgeCheck,
  judgeEdit,
  type BytesFaultKind,
  type Fault,
} from './judge.js';
import { assembleAll, type Assembled } from './simulate/assemble.js';
import { simulate, type Simulation } from './simulate/run.js';

export interface BytesOptions {
  readonly plugins: readonly Plugin[];
  /** The pipeline that reports missing waits. */
  readonly check: string;
  /** Pipelines that must leave no hazard, and keep what the program does. */
  readonly repairs: readonly string[];
  /** The command that runs LLVM 22's llvm-mc. */
  readonly llvmMc: string;
}

export interface BytesFault {
  readonly kind: BytesFaultKind;
  readonly seed: number;
  readonly passes: string;
  readonly message: string;
}

export interface BytesReport {
  readonly faults: BytesFault[];
  /** How many programs... */
  readonly counts: {
    programs: number;
    /** have a hazard on some input; */
    hazardous: number;
    /** could not all be analysed; */
    incomplete: number;
    /** got an error although no run has a hazard of the one kind that the simulator knows; */
    unconfirmed: number;
    /** were changed by a repair; */
    edited: number;
    /** were left with a hazard by a repair that said so. */
    unrepaired: number;
    /** made a repair stop with an error, because its edits would have changed the program. */
    refused: number;
  };
}

/** What gpuc made of a program. */
interface Trial {
  readonly program: GeneratedAssembly;
  readonly checked: PipelineResult;
  readonly repaired: readonly PipelineResult[];
  /** The program's text, and each different output. */
  readonly texts: readonly string[];
}

const PROGRAMS_PER_PROCESS = 200;

/** Tests gpuc on generated programs against a simulator of the bytes that llvm-mc makes of them. */
export async function compareWithBytes(
  programs: readonly GeneratedAssembly[],
  options: BytesOptions,
): Promise<BytesReport> {
  const counts = {
    programs: 0,
    hazardous: 0,
    incomplete: 0,
    unconfirmed: 0,
    edited: 0,
    unrepaired: 0,
    refused: 0,
  };
  const report: BytesReport = { faults: [], counts };
  for (const chip of new Set(programs.map((program) => program.chip))) {
    const waiting = programs.filter((program) => program.chip === chip);
    while (waiting.length > 0) {
      const trials: Trial[] = [];
      for (const program of waiting.splice(0, PROGRAMS_PER_PROCESS))
        trials.push(await runGpuc(program, options));
      const sources = trials.flatMap(({ program: { entry }, texts }) =>
        texts.map((text) => ({ text, entry })),
      );
      const assembled = assembleAll(sources, chip, options.llvmMc);
      for (const trial of trials)
        judge(trial, assembled.splice(0, trial.texts.length), options, report);
    }
  }
  report.faults.sort((a, b) => a.seed - b.seed);
  return report;
}

async function runGpuc(
  program: GeneratedAssembly,
  { plugins, check, repairs }: BytesOptions,
): Promise<Trial> {
  const input = { name: `seed-${program.seed}.s`, content: program.text };
  const checked = await runPipeline({ plugins, passes: check, input });
  const repaired: PipelineResult[] = [];
  for (const passes of checked.status === 2 ? [] : repairs)
    repaired.push(await runPipeline({ plugins, passes, input }));
  const outputs = repaired.flatMap(({ output }) => (typeof output === 'string' ? output : []));
  return { program, checked, repaired, texts: [...new Set([program.text, ...outputs])] };
}

function judge(
  { program, checked, repaired, texts }: Trial,
  assembled: readonly Assembled[],
  options: BytesOptions,
  { faults, counts }: BytesReport,
): void {
  const { seed } = program;
  const chip = chipOrFamily(program.chip);
  const outcomes = assembled.map((each): Simulation | string =>
    'error' in each ? each.error : simulate(each.image, each.entry, chip),
  );
  const [[source], [original]] = [assembled, outcomes];
  if ('error' in source || typeof original === 'string')
    throw new Error(`llvm-mc refuses the program of seed ${seed}: ${original as string}`);
  const crash = original.runs.find((run) => run.crash !== undefined)?.crash;
  if (crash !== undefined) throw new Error(`the program of seed ${seed} is broken: ${crash}`);

  const note = (passes: string, fault: Fault | undefined): void => {
    if (fault !== undefined) faults.push({ ...fault, seed, passes });
  };
  note(options.check, judgeCheck(checked, source.image, original));
  repaired.forEach((result, at) => {
    const edited = outcomes[texts.indexOf(result.output as string)] as
      Simulation | string | undefined;
    const passes = options.repairs[at];
    if (isRefusal(result)) return;
    if (edited === undefined) note(passes, { kind: 'edit-failed', message: complaintOf(result) });
    else if (typeof edited === 'string') note(passes, { kind: 'behaviour', message: edited });
    else note(passes, judgeEdit(result.status, original.runs, edited.runs));
  });

  const isHazardous = original.runs.some(({ hazards }) => hazards.length > 0);
  counts.programs++;
  counts.hazardous += Number(isHazardous);
  counts.incomplete += Number(isIncomplete(checked));
  counts.unconfirmed += Number(!isHazardous && checked.status === 1);
  counts.refused += Number(repaired.some(isRefusal));
  counts.edited += Number(texts.length > 1);
  counts.unrepaired += Number(repaired.some(({ status }) => status === 1));
}
