import {
  didYouMean,
  GpucError,
  isGpucError,
  ruleCatalog,
  type Registry,
  type Target,
} from '@gpuc/ir';
import { showDiagnostics } from '../output/diagnostics.js';
import type { Mention } from './config.js';

/** Refuses the name of a rule or a chip that no plugin has. */
export async function confirmMentions(
  mentions: readonly Mention[],
  registry: Registry,
): Promise<void> {
  await confirmRules(
    mentions.filter(({ kind }) => kind === 'rule'),
    registry,
  );
  await confirmChips(
    mentions.filter(({ kind }) => kind === 'chip'),
    registry,
  );
}

async function confirmRules(mentions: readonly Mention[], registry: Registry): Promise<void> {
  const names = mentions.map(({ name }) => name);
  const { rules, isComplete } = await ruleCatalog(registry, names);
  for (const { name, location } of mentions) {
    const kind = location ? 'config' : 'usage';
    const rule = rules.get(name);
    if (rule?.fatal) {
      throw new GpucError(kind, `'${name}' always stops the run, so it has no level`, location);
    }
    if (rule !== undefined) continue;
    const hint = didYouMean(name, rules.keys());
    const message = `there is no rule '${name}'${hint}`;
    if (isComplete) throw new GpucError(kind, message, location, [{ message: "see 'gpuc rules'" }]);
    // It may be a rule of a check that declares none.
    if (hint !== '')
      showDiagnostics([{ severity: 'warning', rule: 'unknown-rule', message, location }]);
  }
}

async function confirmChips(mentions: readonly Mention[], registry: Registry): Promise<void> {
  const known: string[] = [];
  // A target id has features after the chip: `gfx90a:xnack-`.
  const isKnown = ({ name }: Mention): boolean => known.includes(name.split(':')[0]);
  for (const source of registry.sources.filter(({ manifest }) => manifest.targets?.length)) {
    if (mentions.every(isKnown)) return;
    let targets: readonly Target[];
    try {
      targets = (await registry.load(source)).targets ?? [];
    } catch (error) {
      // The chip may be this target's, and the run that needs it says what is wrong.
      if (isGpucError(error)) return;
      throw error;
    }
    known.push(...targets.flatMap(({ chips }) => chips.flatMap((c) => [c.name, ...c.aliases])));
  }
  const wrong = mentions.find((mention) => !isKnown(mention));
  if (wrong === undefined) return;
  const message = `unknown chip '${wrong.name}'${didYouMean(wrong.name, known)}`;
  throw new GpucError('config', message, wrong.location, [{ message: "see 'gpuc targets'" }]);
}
