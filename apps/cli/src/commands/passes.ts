import { ExitStatus, type Option, type Pass } from '@gpuc/ir';
import { GpucCommand, helpExamples } from '../command/command.js';
import { table } from '../output/text.js';
import { listingFlags, listOffers, showListings } from '../plugins/listing.js';

export class Passes extends GpucCommand {
  static override summary = 'List the installed passes, with their options and packages.';
  static override usage = 'passes [FLAGS]';
  static override examples = helpExamples.passes;
  static override flags = listingFlags;

  protected async execute(): Promise<ExitStatus> {
    const { flags } = await this.parse(Passes);
    const registry = await this.registryHere(flags);
    const listings = await listOffers(registry, 'passes', async (name) =>
      describe((await registry.pass(name)).pass, registry.names('checks').includes(name)),
    );
    showListings('passes', listings, flags.format, details);
    return ExitStatus.clean;
  }
}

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
