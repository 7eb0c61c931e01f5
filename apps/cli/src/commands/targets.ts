import { ExitStatus, GpucError, type Registry, type Target } from '@gpuc/ir';
import { defineCommand } from '../command/definition.js';
import { pluginFlags } from '../command/shared-flags.js';
import { versioned } from '../output/json.js';
import { stdout } from '../output/streams.js';
import { jsonText, painter, table } from '../output/text.js';
import { openRegistry } from '../plugins/discover.js';
import { listOffers, renderListing } from '../plugins/listing.js';

export const targets = defineCommand({
  summary: 'List the installed targets, with their chips and packages.',
  usage: '[FLAGS]',
  operands: [],
  flags: {
    format: { kind: 'value', choices: ['text', 'json'], summary: 'The form of the list.' },
    ...pluginFlags,
  },

  async run(flags) {
    const registry = await openRegistry(flags.plugin);
    const listings = await listOffers(registry, 'targets', (name) => describe(registry, name));
    if (flags.format === 'json') {
      const entries = listings.map(({ item, ...listing }) => ({ ...listing, ...item }));
      stdout.write(jsonText(versioned({ targets: entries })));
    } else {
      const paint = painter(stdout.hasColour);
      stdout.write(listings.map((listing) => renderListing(listing, paint, details)).join('\n'));
    }
    return ExitStatus.clean;
  },
});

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
