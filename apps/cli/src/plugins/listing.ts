import { Flags } from '@oclif/core';
import { isGpucError, type Offer, type PluginSource, type Registry } from '@gpuc/ir';
import { configFlags, pluginFlags } from '../command/shared-flags.js';
import { versioned } from '../output/json.js';
import { stdout } from '../output/streams.js';
import { jsonText, painter, type Paint } from '../output/text.js';

export const listingFlags = {
  format: Flags.option({ options: ['text', 'json'] as const, summary: 'The form of the list.' })(),
  ...pluginFlags,
  ...configFlags,
};

export interface Provenance {
  readonly package: string;
  readonly version: string | undefined;
  readonly origin: string | undefined;
}

/** One name that plugins offer: which of them is in use, or why none can be. */
export interface Listing<Item> extends Provenance {
  readonly name: string;
  /** The other plugins that offer the name. */
  readonly overrides: readonly Provenance[];
  readonly item?: Item;
  readonly problem?: string;
}

/** Loads each offer of a kind. A broken plugin is listed with its problem. */
export function listOffers<Item>(
  registry: Registry,
  offer: Offer,
  load: (name: string) => Promise<Item>,
): Promise<Listing<Item>[]> {
  const list = async (name: string): Promise<Listing<Item>> => {
    const [first, ...rest] = rivalsFor(registry, offer, name).map(provenanceOf);
    try {
      return { name, ...first, overrides: rest, item: await load(name) };
    } catch (error) {
      if (!isGpucError(error)) throw error;
      return { name, ...first, overrides: [], problem: error.message };
    }
  };
  return Promise.all(registry.names(offer).map(list));
}

/** The plugins that offer a name, the one in use first. */
export function rivalsFor(registry: Registry, offer: Offer, name: string): PluginSource[] {
  return registry.sources.filter((source) => source.manifest[offer]?.includes(name));
}

/** Prints a list as `--format` asks. In JSON it stands under the offer's name. */
export function showListings<Item>(
  offer: Offer,
  listings: readonly Listing<Item>[],
  format: string | undefined,
  details: (item: Item) => string,
): void {
  if (format === 'json') {
    const entries = listings.map(({ item, ...listing }) => ({ ...listing, ...item }));
    stdout.write(jsonText(versioned({ [offer]: entries })));
  } else {
    const paint = painter(stdout.hasColour);
    stdout.write(listings.map((listing) => renderListing(listing, paint, details)).join('\n'));
  }
}

function renderListing<Item>(
  listing: Listing<Item>,
  paint: Paint,
  details: (item: Item) => string,
): string {
  const { name, item, problem, overrides } = listing;
  return [
    `${paint('bold', name)}  ${paint('dim', provenanceText(listing))}\n`,
    ...overrides.map((other) => `  used in place of ${provenanceText(other)}\n`),
    item === undefined ? `  ${paint('red', 'unusable:')} ${problem}\n` : details(item),
  ].join('');
}

function provenanceOf({ name, version, origin }: PluginSource): Provenance {
  return { package: name, version, origin };
}

function provenanceText({ package: name, version, origin }: Provenance): string {
  return [name, version, `(${origin})`].filter(Boolean).join(' ');
}
