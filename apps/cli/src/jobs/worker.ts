import { parentPort, workerData } from 'node:worker_threads';
import { openRegistry } from '../plugins/discover.js';
import { tuneEngine } from './engine.js';
import { InterruptGuard, nextTurn } from './interrupt.js';
import { runJob, type LoneJob } from './job.js';
import { takeNext, type Queue, type WorkerMessage } from './queue.js';

/** Takes files from the queue until none is left. */
export async function work(): Promise<void> {
  const queue = workerData as Queue;
  const post = (message: WorkerMessage): void => parentPort?.postMessage(message);

  // The main thread's only message is that the user has interrupted the run.
  const controller = new AbortController();
  parentPort?.once('message', () => controller.abort()).unref();

  const context = {
    registry: await openRegistry(queue.job.plugins),
    signal: controller.signal,
    onTool: () => post({ kind: 'tool' }),
    live: false,
  };
  tuneEngine(queue.files);
  for (let index = takeNext(queue); index !== undefined; index = takeNext(queue)) {
    const result = await runJob(queue.job, queue.files[index], context);
    await Promise.all([process.stdout, process.stderr].map(drained));
    post({ kind: 'result', index, result });
    await nextTurn();
  }
}

/** Does the one job of a process that was started for it. */
export async function workAlone(): Promise<void> {
  const { job, file } = await new Promise<LoneJob>((resolve) => process.once('message', resolve));
  const guard = new InterruptGuard();
  const registry = await openRegistry(job.plugins);
  tuneEngine([file]);
  const context = { registry, signal: guard.signal, onTool: guard.arm, live: false };
  const result = await runJob(job, file, context);
  await guard.release();
  process.send?.(result, () => process.exit());
}

/** What a plugin has printed must reach the main thread, which ends this one at the last result. */
async function drained(stream: NodeJS.WriteStream): Promise<void> {
  if (stream.writableLength > 0) await new Promise((resolve) => stream.write('', resolve));
}
