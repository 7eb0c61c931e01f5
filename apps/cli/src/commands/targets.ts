import { ExitStatus, GpucError, type Registry, type Target } from '@gpuc/ir';
import { GpucCommand, helpExamples } from '../command/command.js';
import { table } from '../output/text.js';
import { listingFlags, listOffers, showListings } from '../plugins/listing.js';

export class Targets extends GpucCommand {
  static override summary = 'List the installed targets, with their chips and packages.';
  static override usage = 'targets [FLAGS]';
  static override examples = helpExamples.targets;
  static override flags = listingFlags;

  protected async execute(): Promise<ExitStatus> {
    const { flags } = await this.parse(Targets);
    const registry = await this.registryHere(flags);
    const listings = await listOffers(registry, 'targets', (name) => describe(registry, name));
    showListings('targets', listings, flags.format, details);
    return ExitStatus.clean;
  }
}

type Description = Pick<Target, 'summary' | 'architectures' | 'chips'>;

async function describe(registry: Registry, name: string): Promise<Description> {
  const source = registry.provider('targets', name);
  const plugin = source && (await registry.load(source));
  const target = plugin?.targets?.find((candidate) => candidate.name === name);
  if (target === undefined) {
    const message = `plugin '${source?.name}' lists the target '${name}' but does not export it`;
    throw new GpucError('plugin', message);
  }
  const { summary, architectures } = target;
  const chips = target.chips.map(({ name, family, aliases }) => ({ name, family, aliases }));
  return { summary, architectures, chips };
}

function details({ summary, architectures, chips }: Description): string {
  const families = new Map<string, string[]>();
  for (const { name, family, aliases } of chips) {
    const label = aliases.length > 0 ? `${name} (${aliases.join(', ')})` : name;
    families.set(family, [...(families.get(family) ?? []), label]);
  }
  const rows = [...families].map(([family, labels]) => [family, labels.join(', ')]);
  return `  ${summary}\n  triples: ${architectures.join(', ')}\n${table(rows, '    ')}`;
}
