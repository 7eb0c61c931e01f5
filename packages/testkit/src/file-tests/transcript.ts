import type { Diagnostic, Location, PassOutcome, PipelineResult } from '@gpuc/ir';
import type { RunLine } from './run-line.js';

/** What a run said and wrote, in a form that is the same on every machine. */
export function transcriptOf(result: PipelineResult, run: RunLine, input?: string): string {
  const lines = [
    ...result.passes.flatMap((outcome) => outcomeLines(outcome, run)),
    ...result.diagnostics.flatMap(diagnosticLines),
    `exit status ${result.status}`,
  ];
  const { output } = result;
  if (output === input && output !== undefined) lines.push('--- output: unchanged');
  else if (typeof output === 'string') lines.push('--- output', withoutLastNewline(output));
  return lines.join('\n') + '\n';
}

function outcomeLines(outcome: PassOutcome, { request, quiet }: RunLine): string[] {
  const { name, printed, summary, remarks, statistics } = outcome;
  const counts = request.wants?.statistics ? Object.entries(statistics) : [];
  return [
    ...(printed ? [withoutLastNewline(printed)] : []),
    ...remarks.flatMap(diagnosticLines),
    ...(quiet || printed !== undefined ? [] : [`${name}: ${summary}`]),
    ...counts.map(([statistic, count]) => `  ${count} ${statistic}`),
  ];
}

function diagnosticLines(diagnostic: Diagnostic): string[] {
  const { severity, message, rule, location, notes = [], path = [] } = diagnostic;
  return [
    `${prefixOf(location)}${severity}: ${message} [${rule}]`,
    ...(location?.macroStack ?? []).map((frame) => `  ${prefixOf(frame.position)}in ${frame.name}`),
    ...notes.map((note) => `  ${prefixOf(note.location)}note: ${note.message}`),
    ...path.map((step) => `  ${prefixOf(step.location)}path: ${step.message}`),
  ];
}

function prefixOf(location: Location | undefined): string {
  if (location === undefined) return '';
  const { file, line, column } = location;
  return line === 0 ? `${file}: ` : `${file}:${line}:${column}: `;
}

function withoutLastNewline(text: string): string {
  return text.endsWith('\n') ? text.slice(0, -1) : text;
}
