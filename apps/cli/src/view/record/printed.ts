// Printing renumbers values and rewrites the lists of edges, so edited IR and MIR are shown as they
// print. Edits to assembly leave the rest of its text alone.
import {
  createSourceFile,
  isGpucError,
  isLlvmFunction,
  llvmFormat,
  mirFormat,
  type Func,
  type Module,
} from '@gpuc/ir';
import type { Renumbering } from '../data.js';
import type { Entry } from './entries.js';

/** A fresh reading of the module's text; undefined for other formats, or if a pass has broken it. */
export function readPrinted(module: Module, pass: string): Module | undefined {
  const format = [llvmFormat, mirFormat].find(({ name }) => name === module.format);
  try {
    return format?.read(
      createSourceFile(`${module.source.name} after ${pass}`, module.print()),
      {},
    );
  } catch (error) {
    if (isGpucError(error)) return undefined;
    throw error;
  }
}

/** The function of `printed` whose blocks and instructions pair off with those of `func`. */
export function twinOf(func: Func, index: number, printed: Module | undefined): Func | undefined {
  const twin = printed?.functions.at(index);
  const shapeOf = ({ blocks }: Func): string =>
    blocks.map(({ instructions }) => instructions.length).join();
  return twin?.name === func.name && shapeOf(twin) === shapeOf(func) ? twin : undefined;
}

export function renumberingOf(func: Func, twin: Func, entries: readonly Entry[]): Renumbering {
  const [known, printed] = [func, twin].map((each) =>
    isLlvmFunction(each)
      ? each.blocks.flatMap((block) => [block, ...block.instructions].map(({ ref }) => ref))
      : [],
  );
  const values = known.flatMap((ref, at) =>
    ref === printed[at] ? [] : [[ref, printed[at]] as const],
  );
  const lines = entries.flatMap(({ location, shownAt, edit }) =>
    shownAt && edit?.kind !== 'added' ? [[location.line, shownAt.line] as const] : [],
  );
  return { values: Object.fromEntries(values), lines: Object.fromEntries(lines) };
}
