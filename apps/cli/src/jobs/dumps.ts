// Prints the program between passes, under the banners that `opt` gives it.
import {
  didYouMean,
  type Diagnostic,
  type Func,
  type Module,
  type PassOutcome,
  type PipelineObserver,
  type PipelineRequest,
} from '@gpuc/ir';
import type { Debugging, PassChoice } from '../command/debug-flags.js';

type Say = (text: string) => void;
type Differ = (before: string, after: string) => string;

/** What serves the debugging flags for one file. */
interface Debugger {
  readonly request: Pick<PipelineRequest, 'observer' | 'functions' | 'stopAfter' | 'mayRun'>;
  /** To be asked after the run, since a pass may add functions. */
  warnings(): Diagnostic[];
}

export async function debuggerFor(debugging: Debugging, say: Say): Promise<Debugger> {
  const { functions, stopAfter, bisectLimit, printChanged } = debugging;
  const differ = printChanged?.asDiff
    ? (await import('../output/marked-lines.js')).markedLines
    : undefined;
  const dumps = new Dumps(debugging, say, differ);
  const observer: PipelineObserver = {
    beforePass: (name, module) => dumps.beforePass(name, module),
    afterPass: (outcome, module) => dumps.afterPass(outcome, module),
  };
  const mayRun = bisectLimit === undefined ? undefined : bisector(bisectLimit, say);
  return { request: { observer, functions, stopAfter, mayRun }, warnings: () => dumps.warnings() };
}

function bisector(limit: number, say: Say): PipelineRequest['mayRun'] {
  let count = 0;
  return (pass, func) => {
    const runs = ++count <= limit;
    say(`BISECT: ${runs ? '' : 'NOT '}running pass (${count}) ${pass} on ${func.name}\n`);
    return runs;
  };
}

class Dumps {
  /** For `--print-changed`: the module that was last seen, and its text and its functions'. */
  private module: Module | undefined;
  private whole = { revision: 0, text: '' };
  private readonly seen = new Map<Func, { revision: number; text: string }>();
  /** Of every function that a pass has met, if only some are to be printed. */
  private names: Set<string> | undefined;

  constructor(
    private readonly asked: Debugging,
    private readonly say: Say,
    private readonly differ: Differ | undefined,
  ) {}

  beforePass(name: string, module: Module): void {
    this.noteNames(module);
    if (this.asked.printChanged && module !== this.module) this.start(module);
    if (includes(this.asked.printBefore, name)) this.dump(`; *** IR Dump Before ${name}`, module);
  }

  afterPass({ name, printed = '' }: PassOutcome, module: Module): void {
    this.noteNames(module);
    this.say(printed);
    if (includes(this.asked.printAfter, name)) this.dump(`; *** IR Dump After ${name}`, module);
    if (this.asked.printChanged) this.dumpChanges(`*** IR Dump After ${name}`, module);
  }

  warnings(): Diagnostic[] {
    const { names } = this;
    if (names === undefined) return [];
    const unknown = this.asked.printedFunctions.filter((name) => !names.has(name));
    return unknown.map((name) => ({
      severity: 'warning',
      rule: 'unknown-function',
      message: `--filter-print-funcs names '${name}', which is no function${didYouMean(name, names)}`,
    }));
  }

  private noteNames({ functions }: Module): void {
    if (!this.isFiltered) return;
    this.names ??= new Set();
    for (const { name } of functions) this.names.add(name);
  }

  private get isFiltered(): boolean {
    return this.asked.printedFunctions.length > 0;
  }

  private shows({ name }: Func): boolean {
    return !this.isFiltered || this.asked.printedFunctions.includes(name);
  }

  private dump(banner: string, module: Module): void {
    if (!this.isFiltered) return this.show(banner, module.print());
    for (const func of module.functions) {
      if (this.shows(func)) this.show(`${banner} on ${func.name}`, textOf(func));
    }
  }

  /** Lowering gives a new module, whose differences from the last are no pass's doing. */
  private start(module: Module): void {
    const when = this.module === undefined ? 'At Start' : 'After Lowering';
    if (!this.asked.printChanged?.isQuiet) this.dump(`*** IR Dump ${when}`, module);
    this.module = module;
    this.seen.clear();
    this.remember(module);
  }

  private remember(module: Module): void {
    const { revision } = module;
    if (revision !== undefined) this.whole = { revision, text: this.differ ? module.print() : '' };
    for (const func of module.functions) {
      if (!this.shows(func) || this.seen.get(func)?.revision === func.revision) continue;
      this.seen.set(func, { revision: func.revision, text: textOf(func) });
    }
  }

  private dumpChanges(banner: string, module: Module): void {
    const { revision = this.whole.revision } = module;
    if (revision !== this.whole.revision && !this.isFiltered) {
      this.showChange(`${banner} on [module]`, this.whole.text, module.print());
    } else {
      for (const func of module.functions) this.dumpChange(`${banner} on ${func.name}`, func);
    }
    this.remember(module);
  }

  private dumpChange(banner: string, func: Func): void {
    if (!this.shows(func)) return this.mention(`${banner} filtered out`);
    const { revision, text: before = '' } = this.seen.get(func) ?? {};
    const after = revision === func.revision ? before : textOf(func);
    if (after === before) this.mention(`${banner} omitted because no change`);
    else this.showChange(banner, before, after);
  }

  private showChange(banner: string, before: string, after: string): void {
    this.show(banner, this.differ?.(before, after) ?? after);
  }

  private mention(banner: string): void {
    if (!this.asked.printChanged?.isQuiet) this.say(`${banner} ***\n`);
  }

  private show(banner: string, text: string): void {
    this.say(`${banner} ***\n${text.trimEnd()}\n`);
  }
}

function includes(choice: PassChoice, name: string): boolean {
  return choice === 'all' || choice.includes(name);
}

/** A function of assembly may be spread over macros and files, so it is listed as it was expanded. */
function textOf(func: Func): string {
  if (func.print !== undefined) return func.print();
  const lines = func.blocks.flatMap(({ name, instructions }) => [
    `${name}:`,
    ...instructions.map(({ text }) => `\t${text}`),
  ]);
  return lines.join('\n');
}
