import { GpucError, type Diagnostic } from '../diagnostic.js';
import type { Func, Module } from '../model/model.js';
import type { Explanation } from '../plugin/pass.js';
import { wholeFile } from '../source/source-file.js';
import { didYouMean } from '../suggest.js';
import { ModuleFacts } from './analyses.js';
import { readInput } from './read.js';
import { registryOf, type InputRequest } from './request.js';
import { blame } from './search.js';
import { selectTarget } from './select-target.js';

export interface ExplainRequest extends InputRequest {
  /** Without a value, each function gets an overview. */
  readonly value?: string;
  /** Limits the answer to the function of this name. */
  readonly function?: string;
}

export interface FunctionExplanation extends Explanation {
  readonly function: string;
  readonly pass: string;
}

export interface ExplainResult {
  readonly explanations: readonly FunctionExplanation[];
  readonly diagnostics: readonly Diagnostic[];
}

/** Asks each installed explainer about a value. Throws a `GpucError` for bad input or usage. */
export async function explain(request: ExplainRequest): Promise<ExplainResult> {
  const registry = registryOf(request);
  const explainers = registry.names('explainers');
  if (explainers.length === 0) throw new GpucError('plugin', 'no installed pass explains values');
  const { module } = await readInput(registry, request.input, request);
  const diagnostics: Diagnostic[] = [];
  const target = await selectTarget(registry, module, request.target ?? {}, (diagnostic) =>
    diagnostics.push(diagnostic),
  );
  const facts = new ModuleFacts(module, target);
  const functions = selectFunctions(module, request.function);

  const explanations: FunctionExplanation[] = [];
  for (const name of explainers) {
    const { pass, source } = await registry.pass(name);
    if (!pass.levels.includes(module.level)) continue;
    for (const func of functions) {
      try {
        const context = facts.contextFor(func, pass, `pass '${name}' from '${source.name}'`);
        const explanation = pass.explain?.(func, request.value, context);
        if (explanation) explanations.push({ function: func.name, pass: name, ...explanation });
      } catch (error) {
        throw blame(error, `pass '${name}'`, source, func.location);
      }
    }
  }
  if (request.value !== undefined && explanations.length === 0) {
    const scope = request.function === undefined ? 'this file' : `function '${request.function}'`;
    const message = `there is no value '${request.value}' in ${scope}`;
    throw new GpucError('unknown-value', message, wholeFile(module.source.name));
  }
  return { explanations, diagnostics };
}

/** All of a module's functions, or those of one name. Throws a `GpucError` if there is none. */
export function selectFunctions(module: Module, name: string | undefined): readonly Func[] {
  if (name === undefined) return module.functions;
  const bare = name.replace(/^@/, '');
  const functions = module.functions.filter((func) => func.name === bare);
  if (functions.length > 0) return functions;
  const hint = didYouMean(
    bare,
    module.functions.map((func) => func.name),
  );
  const message = `there is no function '${bare}'${hint}`;
  throw new GpucError('unknown-function', message, wholeFile(module.source.name));
}
