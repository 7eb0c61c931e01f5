import type { ConfiguredFile } from '../config/settings.js';
import type { FileResult, Job } from './job.js';

/** Shared by every thread. Each takes its own next file, so none waits on a busy main thread. */
export interface Queue {
  readonly job: Job;
  readonly files: readonly ConfiguredFile[];
  /** Indices into `files`, in the order that they are started. */
  readonly order: readonly number[];
  /** One shared counter: how many have been taken. */
  readonly taken: Int32Array;
}

export type WorkerMessage =
  | { readonly kind: 'result'; readonly index: number; readonly result: FileResult }
  | { readonly kind: 'tool' };

/** In the given order, so results can be shown as they come, but a huge file must not come last. */
export function createQueue(job: Job, files: readonly ConfiguredFile[], threads: number): Queue {
  const total = files.reduce((sum, file) => sum + file.size, 0);
  const weight = (index: number): number => {
    const { size } = files[index];
    return threads > 1 && size > total / (16 * threads) ? size : 0;
  };
  const order = [...files.keys()].sort((a, b) => weight(b) - weight(a));
  return { job, files, order, taken: new Int32Array(new SharedArrayBuffer(4)) };
}

export function takeNext({ order, taken }: Queue): number | undefined {
  return order.at(Atomics.add(taken, 0, 1));
}

export function closeQueue({ order, taken }: Queue): void {
  Atomics.store(taken, 0, order.length);
}
