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

/** How the twin spells each value and block that it spells otherwise. */
export function renumbering(
  func: Func,
  twin: Func | undefined,
): Record<string, string> | undefined {
  if (twin === undefined || !isLlvmFunction(func) || !isLlvmFunction(twin)) return undefined;
  const [known, printed] = [func, twin].map(({ blocks }) =>
    blocks.flatMap((block) => [block, ...block.instructions].map(({ ref }) => ref)),
  );
  return Object.fromEntries(
    known.flatMap((ref, at) => (ref === printed[at] ? [] : [[ref, printed[at]]])),
  );
}
