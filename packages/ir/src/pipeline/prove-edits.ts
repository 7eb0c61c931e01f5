import { GpucError, isGpucError, type Diagnostic } from '../diagnostic.js';
import type { Func, Instruction, Module, Rereading } from '../model/model.js';
import type { HazardRoute, PossibleHazard } from '../plugin/pass.js';
import type { ProvidedPass, Registry } from '../plugin/registry.js';
import { wholeFile } from '../source/source-file.js';
import { ModuleFacts } from './analyses.js';
import { blame } from './search.js';

/** The rules of the errors by which a target says that it has no facts for this code. */
const NO_FACTS = ['target', 'capability'];

/**
 * Has the format read an edited module's text again, and every installed guard look for hazards in
 * the functions that changed. Throws a `GpucError` for one that the input did not have.
 */
export async function proveEdits(
  registry: Registry,
  facts: ModuleFacts,
  text: string,
  report: (diagnostic: Diagnostic) => void,
): Promise<void> {
  const rereading = facts.module.reread?.(text);
  if (rereading === undefined || rereading.changed.length === 0) return;
  judgeEdits(await guardsOf(registry), facts, rereading, report);
}

/** Throws a `GpucError` for a hazard that one of the guards finds only in the edited code. */
export function judgeEdits(
  guards: readonly ProvidedPass[],
  facts: ModuleFacts,
  rereading: Rereading,
  report: (diagnostic: Diagnostic) => void,
): void {
  const factsByModule = new Map([[facts.module, facts]]);
  const factsAbout = (module: Module): ModuleFacts => {
    const known = factsByModule.get(module) ?? new ModuleFacts(module, facts.target.for(module));
    factsByModule.set(module, known);
    return known;
  };
  for (const guard of guards) {
    const file = wholeFile(facts.module.source.name);
    const label = `check '${guard.pass.name}'`;
    const hazardsIn = (func: Func): readonly PossibleHazard[] => {
      const asker = `${label} from '${guard.source.name}'`;
      try {
        const context = factsAbout(func.module).contextFor(func, guard.pass, asker);
        return guard.pass.guard?.(func, context) ?? [];
      } catch (error) {
        throw blame(error, label, guard.source, file);
      }
    };
    try {
      refuseNewHazards(rereading, hazardsIn);
    } catch (error) {
      if (!isGpucError(error) || !NO_FACTS.includes(error.diagnostic.rule)) throw error;
      const message = `the edits were not checked by '${guard.pass.name}': ${error.message}`;
      report({
        severity: 'warning',
        rule: 'unchecked-edit',
        message,
        location: file,
        incomplete: true,
      });
    }
  }
}

/** A plugin that overrides a check's name does not turn its guard off. */
export async function guardsOf(registry: Registry): Promise<ProvidedPass[]> {
  const guards: ProvidedPass[] = [];
  for (const name of registry.names('guards')) {
    const source = registry.provider('guards', name);
    if (source === undefined) continue;
    const pass = (await registry.load(source)).passes?.find((offered) => offered.name === name);
    if (pass?.guard === undefined) {
      const message = `plugin '${source.name}' lists '${name}' among its guards, but exports no such pass with a 'guard' function`;
      throw new GpucError('plugin', message);
    }
    guards.push({ pass, source });
  }
  return guards;
}

/** A `gpuc-ignore` comment excuses nothing here: its author judged the input, not the edit. */
function refuseNewHazards(
  rereading: Rereading,
  hazardsIn: (func: Func) => readonly PossibleHazard[],
): void {
  const inInput = new Map<Func, Map<string, PossibleHazard>>();
  const keyOf = ({ id }: Instruction, cause: string, severity: string): string =>
    `${id} ${severity} ${cause}`;
  const counterpart = (
    original: Instruction,
    { cause, severity }: PossibleHazard,
  ): PossibleHazard | undefined => {
    const func = original.block.function;
    const old =
      inInput.get(func) ??
      new Map(hazardsIn(func).map((each) => [keyOf(each.at, each.cause, each.severity), each]));
    inInput.set(func, old);
    return old.get(keyOf(original, cause, 'error')) ?? old.get(keyOf(original, cause, severity));
  };
  const compared = new Set<readonly HazardRoute[]>();
  for (const func of rereading.changed) {
    for (const hazard of hazardsIn(func)) {
      const original = rereading.originalOf(hazard.at);
      // A warning about a pass's own new instruction is for that pass's author to judge.
      if (original === undefined && hazard.severity === 'warning') continue;
      const old = original && counterpart(original, hazard);
      if (old === undefined) throw refusal(rereading, hazard);
      const routes = hazard.routes?.();
      if (routes === undefined || compared.has(routes)) continue;
      compared.add(routes);
      const route = firstNewRoute(rereading, routes, old.routes?.() ?? []);
      if (route !== undefined) throw refusal(rereading, hazard, route);
    }
  }
}

function firstNewRoute(
  rereading: Rereading,
  routes: readonly HazardRoute[],
  oldRoutes: readonly HazardRoute[],
): HazardRoute | undefined {
  const margins = new Map(oldRoutes.map((old) => [`${old.at.id} ${old.successor}`, old.margin]));
  return routes.find(({ at, successor, margin }) => {
    const original = rereading.originalOf(at);
    // A new branch is judged by the older branches and starts that lead to it.
    if (original === undefined) return successor === undefined;
    return margin < (margins.get(`${original.id} ${successor}`) ?? Infinity);
  });
}

function refusal(rereading: Rereading, hazard: PossibleHazard, route?: HazardRoute): GpucError {
  const what = route ? 'open a new path to a hazard' : 'make a hazard that the input does not have';
  const message = `the edits would ${what}: ${hazard.describe()} (${hazard.rule})`;
  const cause = route?.at ?? hazard.earlier;
  const why = route?.successor === undefined ? 'because of this' : 'by way of this branch';
  const notes = cause && [{ message: why, location: rereading.locationOf(cause) }];
  return new GpucError('unsafe-edit', message, rereading.locationOf(hazard.at), notes);
}
