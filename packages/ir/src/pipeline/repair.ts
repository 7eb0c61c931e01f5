import type { Diagnostic } from '../diagnostic.js';
import type { Position } from '../source/source-file.js';
import type { Splice } from '../source/splice.js';
import { ruleCatalog } from './rule-catalog.js';
import { ExitStatus, registryOf, type PipelineRequest } from './request.js';
import { runPipeline } from './run.js';

/** Replaces the input's text from `start` up to `end`. */
export interface TextEdit {
  readonly start: Position;
  readonly end: Position;
  readonly text: string;
}

/**
 * The edits that mend one finding and nothing else, or undefined if no pass can. They come from a
 * whole run of the rule's `mendedBy` pipeline on the same request, so they are as safe as its output.
 */
export async function repairOf(
  request: Omit<PipelineRequest, 'passes'>,
  finding: Diagnostic,
): Promise<TextEdit[] | undefined> {
  const plugins = registryOf(request);
  const passes = (await ruleCatalog(plugins, [finding.rule])).rules.get(finding.rule)?.mendedBy;
  if (passes === undefined) return undefined;
  const { status, diagnostics, splices, output, encoding, module } = await runPipeline({
    ...request,
    plugins,
    passes,
    emit: undefined,
    observer: undefined,
    auditSuppressions: false,
    mendOnly: finding,
  });
  const isMended = status === ExitStatus.clean || status === ExitStatus.incomplete;
  const isChecked = diagnostics.every(({ rule }) => rule !== 'unchecked-edit');
  if (!isMended || !isChecked || module === undefined || encoding === undefined) return undefined;
  if (typeof output !== 'string' || output === module.source.text) return undefined;
  const place = (offset: number): Position => {
    const { file, line, column } = module.source.positionAt(offset);
    return { file, line, column };
  };
  const edits = splices ?? [changedLines(module.source.text, output)];
  return edits.map(({ start, end, text }) => ({ start: place(start), end: place(end), text }));
}

/** One splice, from the first line that differs to the last. */
function changedLines(before: string, after: string): Splice {
  const [old, edited] = [before, after].map((text) => text.split(/(?<=\n)/));
  const most = Math.min(old.length, edited.length);
  let head = 0;
  while (head < most && old[head] === edited[head]) head++;
  let tail = 0;
  while (head + tail < most && old.at(-1 - tail) === edited.at(-1 - tail)) tail++;
  return {
    start: old.slice(0, head).join('').length,
    end: old.slice(0, old.length - tail).join('').length,
    text: edited.slice(head, edited.length - tail).join(''),
  };
}
