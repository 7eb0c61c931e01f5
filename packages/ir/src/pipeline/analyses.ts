import { GpucError } from '../diagnostic.js';
import type { Func, Level, Module } from '../model/model.js';
import type { Analysis, AnalysisContext, Pass } from '../plugin/pass.js';
import type { Capability, Subtarget } from '../plugin/target.js';
import { wholeFile } from '../source/source-file.js';
import { noTarget, type TargetSelection } from './select-target.js';

interface CachedAnalyses {
  readonly revision: number;
  readonly results: Map<string, unknown>;
}

/** Answers passes' questions about one module: its target's facts, and cached analyses. */
export class ModuleFacts {
  private readonly cache = new Map<Func, CachedAnalyses>();
  /** Kept, since a module may have to look at every function to tell. */
  private level: Level;

  constructor(
    readonly module: Module,
    readonly target: TargetSelection,
  ) {
    this.level = module.level;
  }

  /** Call after a pass has changed the module. */
  noteChange(): void {
    this.level = this.module.level;
  }

  /** `asker` names the pass and its package, for messages. */
  contextFor(func: Func, user: Pass | Analysis<unknown>, asker: string): AnalysisContext {
    let subtarget: Subtarget | undefined;
    const optionalCapability = <Facts>(capability: Capability<Facts>): Facts | undefined =>
      (subtarget ??= this.target.subtargetOf(func))?.capability(capability);
    return {
      level: this.level,
      targetSpec: this.target.specOf(func),
      optionalCapability,
      capability: <Facts>(capability: Capability<Facts>): Facts => {
        const facts = optionalCapability(capability);
        if (facts === undefined) throw this.missing(capability, asker);
        return facts;
      },
      analysis: <Result>(analysis: Analysis<Result>): Result => {
        if (!user.analyses?.some(({ name }) => name === analysis.name)) {
          throw new Error(`'${user.name}' does not list '${analysis.name}' in its 'analyses'`);
        }
        const results = this.resultsFor(func);
        if (!results.has(analysis.name)) {
          results.set(
            analysis.name,
            analysis.compute(func, this.contextFor(func, analysis, asker)),
          );
        }
        return results.get(analysis.name) as Result;
      },
    };
  }

  /** Frees a function's analyses once no later pass can ask for them. */
  release(func: Func): void {
    this.cache.delete(func);
  }

  private resultsFor(func: Func): Map<string, unknown> {
    let cached = this.cache.get(func);
    // A callee's attributes are no part of the function, but bear on it.
    const revision = func.revision + (this.module.revision ?? 0);
    if (cached?.revision !== revision) {
      cached = { revision, results: new Map() };
      this.cache.set(func, cached);
    }
    return cached.results;
  }

  private missing({ name, version }: Capability<unknown>, asker: string): GpucError {
    const { found } = this.target;
    const { triple } = this.module.targetSpec;
    const at = wholeFile(this.module.source.name);
    if (found !== undefined) {
      const target = `target '${found.item.name}' from '${found.source.name}'`;
      const message = `${asker} needs '${name}' (version ${version}), which ${target} does not offer`;
      return new GpucError('capability', message, at);
    }
    return new GpucError('target', `${asker} needs a target, but ${noTarget(triple)}`, at);
  }
}
