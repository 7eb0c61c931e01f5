import { join } from 'node:path';
import type { Worker } from 'node:worker_threads';
import { GpucError, messageOf, wholeFile, type Registry } from '@gpuc/ir';
import { usageError } from '../failure.js';
import type { ConfiguredFile } from '../config/settings.js';
import { protectIncluded, refuseIncluded } from '../files/write.js';
import { cliRoot } from '../installation.js';
import { expectEngineFlags } from '../launch/loader.js';
import { createProgress, type Progress } from '../output/progress.js';
import { tuneEngine } from './engine.js';
import { InterruptGuard, nextTurn } from './interrupt.js';
import { emptyResult, failedResult, runJob, type FileResult, type Job } from './job.js';
import { closeQueue, createQueue, takeNext, type Queue, type WorkerMessage } from './queue.js';

/** A thread loads and warms up its own copy of every pass, which less input does not repay. */
const BYTES_PER_THREAD = 4 * 2 ** 20;
/** The same for a thread that leaves no core to V8's compiler and collector. */
const BYTES_PER_CROWDED_THREAD = 12 * 2 ** 20;
/** What a file costs however small it is, as bytes of input. */
const BYTES_PER_FILE = 8 * 2 ** 10;

type Consumer = (result: FileResult, file: ConfiguredFile) => void;

/** Runs a job on each file. `consume` gets the results in the files' order, for any `-j`. */
export async function runBatch(
  job: Job,
  files: readonly ConfiguredFile[],
  registry: Registry,
  consume: Consumer,
): Promise<void> {
  const threads = threadCount(job.flags.jobs, files);
  // Otherwise a worker does it: one that starts after the change can't use Node's cached code.
  if (threads === 1) tuneEngine(files);
  else expectEngineFlags();
  await new Batch(createQueue(job, files, threads), consume).run(registry, threads);
}

function threadCount(requested: string | undefined, files: readonly ConfiguredFile[]): number {
  if (requested !== undefined) {
    if (/^[1-9]\d*$/.test(requested)) return Math.min(Number(requested), files.length);
    throw usageError(`-j takes a whole number from 1, not '${requested}'`);
  }
  const work = files.reduce((sum, file) => sum + file.size + BYTES_PER_FILE, 0);
  const paying = Math.min(Math.floor(work / BYTES_PER_THREAD), files.length);
  if (paying < 2) return 1;
  const cores = process.getBuiltinModule('node:os').availableParallelism();
  const crowded = Math.min(Math.floor(work / BYTES_PER_CROWDED_THREAD), cores);
  return Math.max(Math.min(paying, Math.max(cores >> 1, crowded)), 1);
}

class Batch {
  private readonly guard = new InterruptGuard();
  private readonly progress: Progress;
  /** Finished, but waiting for an earlier file. */
  private readonly waiting = new Map<number, FileResult>();
  private consumed = 0;
  private workerFailure: unknown = 'it exited';
  private wake: (() => void) | undefined;
  private readonly workers = new Set<Worker>();

  constructor(
    private readonly queue: Queue,
    private readonly consume: Consumer,
  ) {
    this.progress = createProgress(
      queue.files.length,
      !queue.job.flags.quiet,
      queue.files.some(({ shares = 1 }) => shares > 1) ? 'pieces' : 'files',
    );
  }

  async run(registry: Registry, threads: number): Promise<void> {
    const { queue, guard } = this;
    for (let count = 1; count < threads; count++) this.startWorker();
    guard.signal.onabort = () => {
      closeQueue(queue);
      for (const worker of this.workers) worker.postMessage('interrupt');
    };
    const live = queue.files.length === 1;
    const context = { registry, signal: guard.signal, onTool: guard.arm, live };
    try {
      this.progress.show(0);
      for (let index = takeNext(queue); index !== undefined; index = takeNext(queue)) {
        this.waiting.set(index, await runJob(queue.job, queue.files[index], context));
        await (threads > 1 ? nextTurn() : guard.release());
        this.deliver();
      }
      await this.awaitWorkers();
    } finally {
      closeQueue(queue);
      this.progress.hide();
      await guard.release();
      for (const worker of this.workers) void worker.terminate();
    }
  }

  private startWorker(): void {
    const { Worker } = process.getBuiltinModule('node:worker_threads');
    const worker = new Worker(join(cliRoot, 'bin/worker.js'), { workerData: this.queue });
    this.workers.add(worker);
    worker.on('message', (message: WorkerMessage) => {
      if (message.kind === 'tool') this.guard.arm();
      else this.waiting.set(message.index, message.result);
      this.wake?.();
    });
    worker.on('error', (error) => (this.workerFailure = error));
    worker.on('exit', () => {
      this.workers.delete(worker);
      this.wake?.();
    });
  }

  private async awaitWorkers(): Promise<void> {
    const { files } = this.queue;
    while (this.consumed < files.length && this.workers.size > 0) {
      await new Promise<void>((resolve) => (this.wake = resolve));
      this.deliver();
    }
    for (let index = this.consumed; index < files.length; index++) {
      if (this.waiting.has(index)) continue;
      const { name } = files[index];
      const message = `the thread that worked on it stopped: ${messageOf(this.workerFailure)}`;
      const error = new GpucError('internal', message, wholeFile(name));
      this.waiting.set(index, failedResult(emptyResult(name), error));
    }
    this.deliver();
  }

  private deliver(): void {
    if (this.guard.signal.aborted) return;
    for (let result; (result = this.waiting.get(this.consumed)) !== undefined; this.consumed++) {
      this.waiting.delete(this.consumed);
      this.progress.hide();
      result.included?.forEach(protectIncluded);
      refuseIncluded(this.queue.job.flags.report);
      this.consume(result, this.queue.files[this.consumed]);
    }
    this.progress.show(this.consumed + this.waiting.size);
  }
}
