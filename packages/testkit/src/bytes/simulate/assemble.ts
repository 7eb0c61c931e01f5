import { spawnSync } from 'node:child_process';
import { NAME_MARK } from '../generate/writer.js';
import { link, type Image } from './link.js';

export interface Source {
  readonly text: string;
  readonly entry: string;
}

/** A program in memory, or llvm-mc's complaint. */
export type Assembled =
  { readonly image: Image; readonly entry: number } | { readonly error: string };

/** Assembles generated programs in one run of llvm-mc, which takes far longer to start than to read one. */
export function assembleAll(sources: readonly Source[], chip: string, llvmMc: string): Assembled[] {
  const input = sources.map(({ text }, index) => isolate(text, index)).join('');
  const flags = ['-triple=amdgcn-amd-amdhsa', `-mcpu=${chip}`, '-filetype=obj', '-o', '-'];
  const { status, stdout, stderr, error } = spawnSync(llvmMc, flags, { input, maxBuffer: 2 ** 30 });
  if (error !== undefined) throw error;
  if (status === 0) {
    const image = link(stdout);
    return sources.map(({ entry }, index) => {
      const address = image.symbols.get(rename(entry, index));
      return address === undefined ? { error: `'${entry}' is gone` } : { image, entry: address };
    });
  }
  if (sources.length === 1) return [{ error: stderr.toString() }];
  const half = sources.length >> 1;
  return [sources.slice(0, half), sources.slice(half)].flatMap((part) =>
    assembleAll(part, chip, llvmMc),
  );
}

function rename(text: string, index: number): string {
  return text.replaceAll(NAME_MARK, `${NAME_MARK}${index}_`);
}

/** Gives a program names of its own, and a section of its own in place of `.text`. */
function isolate(text: string, index: number): string {
  const own = `.text.${index}`;
  return rename(text, index)
    .replace(/section \.text(?![.\w])/g, `section ${own}`)
    .replace(/^\.text(?: (\d+))?$/gm, (_, subsection?: string) =>
      subsection === undefined ? `.section ${own}` : `.section ${own}\n.subsection ${subsection}`,
    );
}
