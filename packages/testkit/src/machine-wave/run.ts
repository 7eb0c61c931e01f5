import { prepare, type Outcome } from './execute.js';
import type { MachineFunction, Statement } from './program.js';
import { readMachineCode } from './read.js';
import { Spoiler } from './spoil.js';
import { Wave } from './wave.js';

export interface MachineWaveOptions {
  readonly waveSize: 32 | 64;
  /** Picks the registers' first values, the lanes that start, and the way each condition goes. */
  readonly seed: number;
  /** The most instructions to run in each function; 5,000 by default. */
  readonly steps?: number;
  /** The registers to overwrite ahead of a line, each named alone: `v4`, `vcc_lo`. */
  readonly deadAt?: (line: number) => readonly string[];
}

export interface MachineWaveRun {
  readonly function: string;
  /** False if it ran out of steps. */
  readonly finished: boolean;
  /** A number for each lane's store, each barrier and the like, in order. */
  readonly effects: readonly number[];
  /** The lines at which the running lanes got different results, or some were turned off. */
  readonly divergentLines: ReadonlySet<number>;
  /** How often a branch was taken because no lane was on. */
  readonly skipsTaken: number;
}

/**
 * Runs one wave through each function of allocated MIR, or of assembly as compilers write it. Loads
 * give a hash of their address; a call or a return ends the run.
 */
export function runMachineWaves(text: string, options: MachineWaveOptions): MachineWaveRun[] {
  return readMachineCode(text).map((func) => runFunction(func, options));
}

/** Whether two runs did the same, as far as both got. */
export function haveSameEffects(a: MachineWaveRun, b: MachineWaveRun): boolean {
  const [shorter, longer] = a.effects.length <= b.effects.length ? [a, b] : [b, a];
  if (shorter.finished && shorter.effects.length < longer.effects.length) return false;
  return shorter.effects.every((effect, at) => effect === longer.effects[at]);
}

function runFunction(func: MachineFunction, options: MachineWaveOptions): MachineWaveRun {
  const wave = new Wave(options.waveSize, options.seed);
  const spoiler = options.deadAt && new Spoiler(wave, options.deadAt);
  const effects: number[] = [];
  const divergentLines = new Set<number>();
  let skipsTaken = 0;
  let next = 0;
  for (let steps = options.steps ?? 5000; steps > 0 && next < func.statements.length; steps--) {
    const statement = func.statements[next++];
    const [{ name }] = statement.operations;
    spoiler?.before(statement);
    if (/^s_(endpgm|setpc|swappc)|^si_(return|call|tcreturn)/.test(name)) {
      next = Infinity;
    } else if (statement.target === undefined) {
      if (execute(statement, wave, effects)) divergentLines.add(statement.line);
    } else if (isTaken(name, wave)) {
      next = func.labels.get(statement.target) ?? Infinity;
      skipsTaken += Number(name === 's_cbranch_execz');
    }
  }
  const finished = next >= func.statements.length;
  return { function: func.name, finished, effects, divergentLines, skipsTaken };
}

/** True if the lanes disagreed. */
function execute({ operations }: Statement, wave: Wave, effects: number[]): boolean {
  const before = wave.activeLanes();
  const outcome: Outcome = { effects, differs: false };
  operations.map((operation) => prepare(operation, wave, outcome)).forEach((write) => write());
  const stillOn = before.filter((lane) => wave.bit(wave.exec, lane) === 1).length;
  return outcome.differs || (stillOn > 0 && stillOn < before.length);
}

function isTaken(name: string, wave: Wave): boolean {
  const condition = name.slice('s_cbranch_'.length);
  if (condition.startsWith('scc')) return (wave.scalar('scc') & 1) === Number(condition[3]);
  if (name === 's_branch') return true;
  const mask = condition.startsWith('vcc') ? wave.vcc : wave.exec;
  return mask.some((half) => wave.scalar(half) !== 0) === condition.endsWith('nz');
}
