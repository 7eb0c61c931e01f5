// Cuts the work on a large container into shares, which threads take as they take files.
import type { Content, Module, Registry } from '@gpuc/ir';
import { openFile, sizeOf } from '../files/containers.js';
import { isStream, type InputFile } from '../files/inputs.js';

/** The same for any `-j`. Small enough to keep cores evenly busy and the progress bar moving. */
const SHARE_SIZE = 2 * 2 ** 20;
const MAX_SHARES = 1024;

/**
 * Keeps the files that have a known extension or are containers, and gives each container the size
 * of its code. Of any other file it reads only the first bytes.
 */
export async function surveyed(
  files: readonly InputFile[],
  registry: Registry,
  picks: readonly string[],
): Promise<InputFile[]> {
  const kept: InputFile[] = [];
  for (const file of files) {
    if (file.path === undefined || isStream(file)) {
      kept.push(file);
      continue;
    }
    // The job meets the same fault, and reports it in its turn.
    const opened = await openFile(file, registry, { picks }).catch(() => undefined);
    opened?.close();
    if (opened?.contents !== undefined) {
      const size = sizeOf(opened.contents);
      kept.push({ ...file, size, shares: Math.min(Math.ceil(size / SHARE_SIZE), MAX_SHARES) });
    } else if (opened === undefined || !file.hasUnknownName) {
      kept.push(file);
    }
  }
  return kept;
}

/** The file once for each of its shares. */
export function sharesOf<File extends InputFile>(file: File): File[] {
  const { shares = 1, size } = file;
  if (shares <= 1) return [file];
  return Array.from({ length: shares }, (_, share) => ({ ...file, share, size: size / shares }));
}

export type Visit =
  | Extract<Content, { kind: 'unchecked' | 'skipped' }>
  | { readonly kind: 'object'; readonly kernels: number }
  | { readonly kind: 'part'; readonly read: () => Module }
  | { readonly kind: 'failure'; readonly error: unknown };

type Node = Content | Visit;

/**
 * Lays a container's contents out along a line, each as long as it is large, and what each holds
 * along its own length. A share is a stretch of that line, so the shares in order give everything
 * once and in order, and each opens only what reaches into it.
 */
export class ShareWalker {
  /** By depth, what was opened last. The next share often starts inside it. */
  private readonly opened: { readonly node: Node; readonly inside: readonly Node[] }[] = [];

  constructor(private readonly contents: readonly Content[]) {}

  visits({ share = 0, shares = 1 }: InputFile): AsyncGenerator<Visit> {
    const stretch = [share, share + 1 >= shares ? Infinity : share + 1] as const;
    return this.walk(this.contents, 0, Math.max(shares, 1), 0, stretch);
  }

  private async *walk(
    nodes: readonly Node[],
    start: number,
    end: number,
    depth: number,
    stretch: readonly [number, number],
  ): AsyncGenerator<Visit> {
    const total = nodes.reduce((sum, node) => sum + lengthOf(node), 0) || 1;
    const placeOf = (before: number): number =>
      Math.min(start + ((end - start) * before) / total, end);
    let before = 0;
    for (const node of nodes) {
      const [from, to] = [placeOf(before), placeOf((before += lengthOf(node)))];
      if (from >= stretch[1]) return;
      if (node.kind !== 'code' && node.kind !== 'packed') {
        if (from >= stretch[0]) yield node;
      } else if (to >= stretch[0]) {
        if (this.opened.at(depth)?.node !== node) {
          this.opened.length = depth;
          this.opened.push({ node, inside: await insideOf(node) });
        }
        yield* this.walk(this.opened[depth].inside, from, to, depth + 1, stretch);
      }
    }
  }
}

function lengthOf(node: Node): number {
  return 'size' in node ? node.size : Number(node.kind === 'part');
}

async function insideOf(node: Extract<Content, { size: number }>): Promise<readonly Node[]> {
  try {
    if (node.kind === 'packed') return await node.open();
    const { kernels, parts } = node.split();
    return [{ kind: 'object', kernels }, ...parts.map((read): Visit => ({ kind: 'part', read }))];
  } catch (error) {
    return [{ kind: 'failure', error }];
  }
}
