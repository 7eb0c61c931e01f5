/** Where a case finds and puts its files. */
export interface Workspace {
  /** The text of a file of the corpus, such as `gfx942/basic.ll`. */
  corpusText(name: string): string;
  corpusPath(name: string): string;
  /** Writes a scratch file and returns its path. */
  write(name: string, content: string | Uint8Array): string;
  /** The path of a scratch file, for output. */
  scratch(name: string): string;
}

/** A whole process. `gpuc` as its first word stands for the built CLI. */
export type Command = readonly string[];

interface Case {
  readonly title: string;
  /** The exit statuses that gpuc may give; by default only 0. */
  readonly statuses?: readonly number[];
  /** An environment variable that names its input. Without that, the case is skipped. */
  readonly needs?: string;
}

/** Times two commands side by side. The peer must exit 0. */
export interface SpeedCase extends Case {
  readonly kind: 'speed';
  readonly peerTitle: string;
  /** The most that our time may be, as a share of the peer's. */
  readonly limit: number;
  readonly mostMegabytes?: number;
  /** It takes so long that it is run once, with no warm-up. */
  readonly isLong?: boolean;
  prepare(workspace: Workspace): { readonly ours: Command; readonly peer: Command };
}

/** Times one command at `size` and at ten times that; time and memory may grow twelvefold. */
export interface ScaleCase extends Case {
  readonly kind: 'scale';
  readonly size: number;
  prepare(workspace: Workspace, size: number): Command;
}

/** Each file in `cases/` has a list of these as its default export. */
export type BenchCase = SpeedCase | ScaleCase;
