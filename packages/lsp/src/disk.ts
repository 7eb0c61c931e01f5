import { unwatchFile, watchFile, type Stats } from 'node:fs';

const POLL_MILLISECONDS = 500;

/**
 * Tells of changes to files that checks depend on. Many editors watch no files, and the others
 * only those of the workspace. Polling also sees a file appear, or be replaced by a checkout.
 */
export class DiskWatcher {
  private readonly listeners = new Map<string, (now: Stats, before: Stats) => void>();

  constructor(private readonly changed: (path: string) => void) {}

  /** Watches these paths, and no others. */
  watch(paths: ReadonlySet<string>): void {
    for (const [path, listener] of this.listeners) {
      if (paths.has(path)) continue;
      unwatchFile(path, listener);
      this.listeners.delete(path);
    }
    for (const path of paths) {
      if (this.listeners.has(path)) continue;
      const listener = (now: Stats, before: Stats): void => {
        // A file that does not exist is reported once, as unchanged.
        if (now.ctimeMs !== before.ctimeMs || now.ino !== before.ino) this.changed(path);
      };
      this.listeners.set(path, listener);
      watchFile(path, { interval: POLL_MILLISECONDS, persistent: false }, listener);
    }
  }
}
