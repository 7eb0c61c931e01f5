import { ExitStatus, type Option, type Pass } from '@gpuc/ir';
import { defineCommand } from '../command/definition.js';
import { table } from '../output/text.js';
import { openRegistry } from '../plugins/discover.js';
import { listingFlags, listOffers, showListings } from '../plugins/listing.js';

export const passes = defineCommand({
  summary: 'List the installed passes, with their options and packages.',
  usage: '[FLAGS]',
  operands: [],
  flags: listingFlags,

  async run(flags) {
    const registry = await openRegistry(flags.plugin);
    const listings = await listOffers(registry, 'passes', async (name) =>
      describe((await registry.pass(name)).pass, registry.names('checks').includes(name)),
    );
    showListings('passes', listings, flags.format, details);
    return ExitStatus.clean;
  },
});

type Description = Required<Pick<Pass, 'summary' | 'levels' | 'options' | 'check'>> & {
  readonly prints: boolean;
};

/** `gpuc check` finds only the checks that a manifest lists. */
function describe(pass: Pass, listed: boolean): Description {
  const { summary, levels, options = {} } = pass;
  const check = listed && pass.check === true;
  return { summary, levels, options, check, prints: pass.print !== undefined };
}

function details({ summary, levels, options, check, prints }: Description): string {
  const traits = [
    `levels: ${levels.join(', ')}`,
    check && "run by 'gpuc check'",
    prints && 'serves print<...>',
  ];
  const rows = Object.entries(options).map(([name, option]) => {
    const stated = option.default === undefined || option.default === false;
    const fallback = stated ? '' : ` (default: ${option.default})`;
    return [`<${name}${valueSyntax(option)}>`, option.summary + fallback];
  });
  return `  ${summary}\n  ${traits.filter(Boolean).join('; ')}\n${table(rows, '    ')}`;
}

function valueSyntax(option: Option): string {
  if (option.type === 'flag') return '';
  return option.type === 'integer' ? '=N' : `=${option.choices?.join('|') ?? 'TEXT'}`;
}
