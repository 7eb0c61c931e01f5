import type { Diagnostic, PublishDiagnosticsParams } from 'vscode-languageserver/node';
import { pathOf, realPathOf, type Buffers } from './buffers.js';
import { checkBuffer, type Checked } from './check.js';
import { diagnosticsByFile } from './diagnostics.js';
import { DiskWatcher } from './disk.js';
import type { ServerHost } from './host.js';

interface Entry {
  readonly checked: Checked;
  readonly diagnostics: ReadonlyMap<string, readonly Diagnostic[]>;
}

/** Keeps each open file's check current, one at a time, and publishes what is still true. */
export class Workspace {
  private readonly entries = new Map<string, Entry>();
  private readonly stale = new Set<string>();
  /** The files whose diagnostics the editor has yet to be told of. */
  private readonly unpublished = new Set<string>();
  /** The URI under which each file now shows diagnostics. It changes when a buffer opens or closes. */
  private readonly shownAt = new Map<string, string>();
  private readonly disk = new DiskWatcher((path) => this.changed(path));
  private running: { readonly path: string; readonly abort: AbortController } | undefined;
  private draining: Promise<void> | undefined;

  constructor(
    private readonly host: ServerHost,
    private readonly buffers: Buffers,
    private readonly publish: (params: PublishDiagnosticsParams) => void,
  ) {}

  /** A file was opened, edited or closed, or has changed on disk. */
  changed(path: string): void {
    if (this.buffers.at(path) || this.entries.has(path)) this.stale.add(path);
    const real = realPathOf(path);
    for (const [root, { checked }] of this.entries) {
      if (checked.dependencies.has(path) || checked.dependencies.has(real)) this.stale.add(root);
    }
    const { running } = this;
    // What a first check depends on is not known until it ends.
    if (running && (this.stale.has(running.path) || !this.entries.has(running.path))) {
      this.stale.add(running.path);
      running.abort.abort();
    }
    this.start();
  }

  /** On a save in an editor that watches no files: anything on disk may have changed. */
  refresh(): void {
    for (const { uri } of this.buffers.documents.all()) this.changed(pathOf(uri));
  }

  /** The current check that covers a file: that of an open file that includes it, or its own. */
  async checkOf(path: string): Promise<Checked | undefined> {
    while (this.draining) await this.draining;
    return this.includerOf(path) ?? this.entries.get(path)?.checked;
  }

  private start(): void {
    this.draining ??= this.drain().finally(() => {
      this.draining = undefined;
      if (this.stale.size > 0) this.start();
    });
  }

  private async drain(): Promise<void> {
    // A set's iterator also yields what is added meanwhile.
    for (const path of this.stale) {
      this.stale.delete(path);
      const abort = new AbortController();
      this.running = { path, abort };
      const isOpen = this.buffers.at(path) !== undefined;
      const checked = isOpen
        ? await checkBuffer(this.host, this.buffers, path, abort.signal)
        : undefined;
      // Edits that came in during the check are read only now.
      await new Promise(setImmediate);
      this.running = undefined;
      if (!abort.signal.aborted) this.record(path, checked);
      this.flush();
    }
  }

  private record(path: string, checked: Checked | undefined): void {
    const entry = checked && { checked, diagnostics: diagnosticsByFile(checked, this.buffers) };
    for (const each of [this.entries.get(path), entry]) {
      const open = [...(each?.checked.included ?? [])].filter((file) => this.entries.has(file));
      const files = [...(each?.diagnostics.keys() ?? []), ...open];
      for (const file of files) this.unpublished.add(file);
    }
    if (entry) this.entries.set(path, entry);
    else this.entries.delete(path);
    const needed = [...this.entries.values()].flatMap(({ checked }) => [...checked.dependencies]);
    this.disk.watch(new Set(needed));
  }

  private flush(): void {
    for (const file of this.unpublished) {
      const sources = [...this.entries].filter(
        ([root, { checked, diagnostics }]) =>
          (diagnostics.has(file) || checked.included.has(file)) && !this.includerOf(root),
      );
      if (this.stale.has(file) || sources.some(([root]) => this.stale.has(root))) continue;
      this.unpublished.delete(file);
      const all = sources.flatMap(([, { diagnostics }]) => diagnostics.get(file) ?? []);
      // Two kernels may find the same in a file that both include.
      const distinct = new Map(all.map((each) => [JSON.stringify(each), each]));
      this.show(file, sources.length > 1 ? [...distinct.values()] : all);
    }
  }

  private show(file: string, diagnostics: Diagnostic[]): void {
    const uri = this.buffers.uriOf(file);
    const earlier = this.shownAt.get(file) ?? uri;
    if (earlier !== uri) this.publish({ uri: earlier, diagnostics: [] });
    if (diagnostics.length > 0) this.shownAt.set(file, uri);
    else this.shownAt.delete(file);
    this.publish({ uri, version: this.buffers.at(file)?.version, diagnostics });
  }

  /** An included file is judged as part of its includer: alone, it lacks symbols and a chip. */
  private includerOf(path: string): Checked | undefined {
    const own = this.entries.get(path)?.checked;
    const includers = [...this.entries.values()]
      .map(({ checked }) => checked)
      .filter((other) => other.included.has(path) && !own?.included.has(other.path));
    // The outermost includes the most.
    return includers.sort((a, b) => b.included.size - a.included.size).at(0);
  }
}
