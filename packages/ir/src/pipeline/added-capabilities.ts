import { GpucError, isGpucError } from '../diagnostic.js';
import type { Module } from '../model/model.js';
import { offerOf } from '../plugin/plugin.js';
import type { Registry } from '../plugin/registry.js';
import type { AddedCapability, Capability, Subtarget, Target } from '../plugin/target.js';
import { wholeFile } from '../source/source-file.js';
import { blame, type Found } from './search.js';

/** By offer. A plugin that can't be loaded harms only the passes that ask for its capability. */
export type AddedCapabilities = ReadonlyMap<string, readonly Found<AddedCapability>[] | GpucError>;

export async function capabilitiesAddedTo(
  target: Target | undefined,
  registry: Registry,
): Promise<AddedCapabilities> {
  const added = new Map<string, Found<AddedCapability>[] | GpucError>();
  for (const offer of registry.names('capabilities')) {
    if (target === undefined || !offer.startsWith(offerOf(target.name, ''))) continue;
    try {
      added.set(offer, await load(offer, registry));
    } catch (error) {
      if (!isGpucError(error)) throw error;
      added.set(offer, error);
    }
  }
  return added;
}

async function load(offer: string, registry: Registry): Promise<Found<AddedCapability>[]> {
  const source = registry.provider('capabilities', offer);
  if (source === undefined) return [];
  const { capabilities = [] } = await registry.load(source);
  const items = capabilities.filter((item) => offerOf(item.target, item.capability.name) === offer);
  if (items.length > 0) return items.map((item) => ({ item, source }));
  const message = `plugin '${source.name}' lists the capability '${offer}' but does not export it`;
  throw new GpucError('plugin', message);
}

/** The target's own facts come first, so that no plugin can change what a check is told. */
export function withAdded(
  own: Subtarget,
  target: Target,
  added: AddedCapabilities,
  module: Module,
): Subtarget {
  if (added.size === 0) return own;
  const created = new Map<AddedCapability, unknown>();
  const addedFacts = ({ name, version }: Capability<unknown>): unknown => {
    const offered = added.get(offerOf(target.name, name)) ?? [];
    if (isGpucError(offered)) throw offered;
    const found = offered.find(({ item }) => item.capability.version === version);
    if (found === undefined) return undefined;
    const { item, source } = found;
    try {
      if (!created.has(item)) created.set(item, item.create(subtarget, module));
    } catch (error) {
      throw blame(error, `capability '${name}'`, source, wholeFile(module.source.name));
    }
    return created.get(item);
  };
  const subtarget: Subtarget = {
    spec: own.spec,
    capability: <Facts>(capability: Capability<Facts>) =>
      own.capability(capability) ?? (addedFacts(capability) as Facts | undefined),
  };
  return subtarget;
}
