import picomatch from 'picomatch';

const matchers = new Map<string, (path: string) => boolean>();

/**
 * Whether a path, with `/` between its parts, is among the globs. As in `.gitignore`, a glob with no
 * inner `/` matches at any depth, a folder takes in what is below it, and a later `!` takes back.
 */
export function matchesGlobs(path: string, globs: readonly string[]): boolean {
  const last = globs.findLast((glob) => matcherOf(glob.replace(/^!/, ''))(path));
  return last !== undefined && !last.startsWith('!');
}

function matcherOf(glob: string): (path: string) => boolean {
  let matcher = matchers.get(glob);
  if (matcher === undefined) {
    const trimmed = glob.replace(/\/$/, '');
    const pattern = trimmed.includes('/') ? trimmed.replace(/^\.?\//, '') : `**/${trimmed}`;
    matchers.set(glob, (matcher = picomatch([pattern, `${pattern}/**`], { dot: true })));
  }
  return matcher;
}
