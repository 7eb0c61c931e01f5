// Holds what gpuc says of one program, and makes of it, against the runs of its bytes.
import type { DiagnosticNote, Module, PipelineResult } from '@gpuc/ir';
import { matchLayout } from './layout.js';
import type { Image } from './simulate/link.js';
import type { Run, Simulation } from './simulate/run.js';

/**
 * - `unread`: gpuc refuses what llvm-mc accepts.
 * - `layout`: it has an instruction at another offset than llvm-mc, or does not have it.
 * - `missed`: a use comes too early, and no finding names its load or a line on the way from there.
 * - `hazard-left`: a repair that reports success leaves a hazard.
 * - `hazard-made`: an edited program has a hazard that its input did not have.
 * - `behaviour`: an edited program does something else, or does not assemble.
 * - `edit-failed`: a pass fails on a program that could be read, other than by refusing an edit.
 */
export type BytesFaultKind =
  'unread' | 'layout' | 'missed' | 'hazard-left' | 'hazard-made' | 'behaviour' | 'edit-failed';

export interface Fault {
  readonly kind: BytesFaultKind;
  readonly message: string;
}

const INCOMPLETE_RULE = 'unknown-code';
const REFUSAL_RULES = ['edit', 'unsafe-edit'];
/** One finding stands for all uses with one cause, which a note names: a load, or a wait. */
const UNAWAITED = /starts here/;
const UNNAMED_USES = /more after it/;
const LOOSE_WAIT = /would be enough|too early/;

export function isIncomplete({ status, diagnostics }: PipelineResult): boolean {
  return status === 3 || diagnostics.some(({ rule }) => rule === INCOMPLETE_RULE);
}

export function isRefusal({ status, diagnostics }: PipelineResult): boolean {
  return status === 2 && diagnostics.some(({ rule }) => REFUSAL_RULES.includes(rule));
}

export function complaintOf({ diagnostics }: PipelineResult): string {
  const { location, message } =
    diagnostics.findLast(({ severity }) => severity === 'error') ?? diagnostics[0];
  return `line ${location?.line}: ${message}`;
}

export function judgeCheck(
  result: PipelineResult,
  image: Image,
  { runs, code }: Simulation,
): Fault | undefined {
  if (result.status === 2) return { kind: 'unread', message: complaintOf(result) };
  if (isIncomplete(result)) return undefined;
  const lines = matchLayout(result.module as Module, image, code);
  if (typeof lines === 'string') return { kind: 'layout', message: lines };
  const errors = result.diagnostics.filter(({ severity }) => severity === 'error');
  const notes = errors.flatMap((error) => error.notes ?? []);
  const noted = (pattern: RegExp): DiagnosticNote[] =>
    notes.filter(({ message }) => pattern.test(message));
  // Uses that a finding only counts can't be checked here. Their repair is.
  if (noted(UNNAMED_USES).length > 0) return undefined;
  const isAmong = (places: readonly DiagnosticNote[]): ((address: number) => boolean) => {
    const named = new Set(places.map(({ location }) => location?.line));
    return (address) => lines.get(address)?.some((line) => named.has(line)) === true;
  };
  const [isFlagged, isBlamed] = [[...errors, ...noted(LOOSE_WAIT)], noted(UNAWAITED)].map(isAmong);
  for (const { inputs, path, hazards } of runs) {
    // gpuc takes each wait that it asks for as given, so an earlier finding may stand for this one.
    const missed = hazards.find(
      ({ load, use }) => !isBlamed(path[load]) && !path.slice(load + 1, use + 1).some(isFlagged),
    );
    if (missed === undefined) continue;
    const [load, use] = [missed.load, missed.use].map((step) => lines.get(path[step])?.[0]);
    const message = `on inputs ${inputs.join()}, line ${use} does not wait for line ${load}`;
    return { kind: 'missed', message };
  }
  return undefined;
}

export function judgeEdit(
  status: number,
  before: readonly Run[],
  after: readonly Run[],
): Fault | undefined {
  for (const [index, { inputs, effects, hazards, crash }] of after.entries()) {
    const old = before[index];
    const fault = (kind: BytesFaultKind, what: string): Fault => ({
      kind,
      message: `on inputs ${inputs.join()}, ${what}`,
    });
    if (crash !== undefined) return fault('behaviour', crash);
    if (
      effects.length !== old.effects.length ||
      effects.some((each, at) => each !== old.effects[at])
    )
      return fault('behaviour', 'it runs other instructions, or loads other constants');
    const moments = new Set(old.hazards.map(({ moment }) => moment));
    const made = hazards.find(({ moment }) => !moments.has(moment));
    if (made !== undefined)
      return fault('hazard-made', `instruction ${made.use} of the run is early`);
    if (status === 0 && hazards.length > 0)
      return fault('hazard-left', `instruction ${hazards[0].use} of the run is early`);
  }
  return undefined;
}
