import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';

/** The folder with the public tests and `corpus/make-corpus`. */
export const shared = process.env.GPUC_SHARED;
export const corpus = process.env.GPUC_CORPUS;
/** With `--full`, a suite that samples its inputs takes them all. */
export const full = process.env.GPUC_FULL === '1';

export const chips = ['gfx900', 'gfx90a', 'gfx942', 'gfx950', 'gfx1030', 'gfx1100', 'gfx1201'];

/** The corpus's files of one stage: `.ll`, `.ssa.mir`, `.nowait.mir` or `.s`. */
export function corpusFiles(stage) {
  return chips.flatMap((chip) =>
    filesUnder(join(corpus, chip), stage).map((path) => {
      const program = basename(path, stage);
      return { chip, program, path, title: `${chip}/${program}${stage}` };
    }),
  );
}

/** For slow checks: `tiles` on every chip and each other program on one; everything with `--full`. */
export function corpusSample(stage) {
  const files = corpusFiles(stage);
  const programs = [...new Set(files.map((file) => file.program))];
  const chipFor = (program) => chips[(programs.indexOf(program) + 2) % chips.length];
  return files.filter(
    ({ chip, program }) => full || program === 'tiles' || chip === chipFor(program),
  );
}

/** The files below a folder of `shared/public` that end in one of the suffixes. */
export function publicFiles(folder, ...suffixes) {
  const root = join(shared, 'public', folder);
  return filesUnder(root, ...suffixes).map((path) => ({
    path,
    title: path.slice(root.length + 1),
  }));
}

function filesUnder(folder, ...suffixes) {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => suffixes.some((suffix) => name.endsWith(suffix)))
    .sort()
    .map((name) => join(folder, name));
}
