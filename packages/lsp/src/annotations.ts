import { resolve } from 'node:path';
import { runPipeline, type Annotation, type Position } from '@gpuc/ir';
import type { Checked } from './check.js';
import { placeOf } from './ranges.js';

/** What the checks say of the instructions of one line. */
export interface LineAnnotations {
  readonly position: Position;
  readonly annotations: Annotation[];
}

type ByFile = Map<string, Map<number, LineAnnotations>>;

const known = new WeakMap<Checked, Promise<ByFile>>();

/** By line. They take a run of their own, so that diagnostics never wait for them. */
export async function annotationsIn(
  checked: Checked,
  path: string,
): Promise<ReadonlyMap<number, LineAnnotations>> {
  if (!known.has(checked)) known.set(checked, collect(checked));
  return (await known.get(checked))?.get(path) ?? new Map<number, LineAnnotations>();
}

async function collect({ requests }: Checked): Promise<ByFile> {
  const byFile: ByFile = new Map();
  const add = (position: Position, annotation: Annotation): void => {
    const file = resolve(position.file);
    const lines = byFile.get(file) ?? new Map<number, LineAnnotations>();
    const line = lines.get(position.line) ?? { position, annotations: [] };
    line.annotations.push(annotation);
    byFile.set(file, lines.set(position.line, line));
  };
  // A check's module is that of its last variant.
  const request = requests.at(-1);
  if (request === undefined) return byFile;
  await runPipeline({
    ...request,
    auditSuppressions: false,
    wants: { annotations: true, hints: true },
    observer: {
      afterPass(_outcome, _module, annotations): void {
        for (const annotation of annotations) {
          const { location } = annotation.at;
          add(placeOf(location), annotation);
          const inMacro = location.macroStack?.at(-1)?.position;
          if (inMacro !== undefined) add(placeOf(inMacro), annotation);
        }
      },
    },
  });
  return byFile;
}
