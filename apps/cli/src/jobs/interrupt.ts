const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/**
 * Lets external programs be stopped, and their files removed, before Ctrl-C ends the process.
 * A handler can't run during a pass, so signals keep their instant default until one is needed.
 */
export class InterruptGuard {
  private readonly controller = new AbortController();
  private armed = false;
  private received: NodeJS.Signals | undefined;

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  readonly arm = (): void => {
    if (!this.armed) for (const name of SIGNALS) process.once(name, this.interrupt);
    this.armed = true;
  };

  /** Call once all is cleaned up. If a signal came, the process ends by it, as shells expect. */
  async release(): Promise<void> {
    if (!this.armed) return;
    // A signal that came during synchronous work is delivered on the loop's next full turn.
    await nextTurn();
    await nextTurn();
    for (const name of SIGNALS) process.off(name, this.interrupt);
    this.armed = false;
    if (this.received !== undefined) process.kill(process.pid, this.received);
  }

  private readonly interrupt = (name: NodeJS.Signals): void => {
    this.received = name;
    this.controller.abort();
  };
}

export function nextTurn(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}
