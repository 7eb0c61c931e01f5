import type { Diagnostic } from '@gpuc/ir';
import { lineKey } from './nesting.js';
import type { Version } from './version.js';

export type VersionFinder = (diagnostic: Diagnostic) => Version | undefined;

/** A remark names no function, and two functions may share a name, so the line decides then. */
export function versionFinder(versions: readonly Version[]): VersionFinder {
  const byName = indexBy(versions, ({ func }) => [func.name]);
  let byLine: Map<string, Version[]> | undefined;
  return ({ function: name, location }) => {
    const named = name === undefined ? undefined : (byName.get(name) ?? []);
    if (location === undefined || (named !== undefined && named.length < 2)) return named?.at(0);
    byLine ??= indexBy(versions, ({ entries }) => entries.map((entry) => lineKey(entry.location)));
    const holders = byLine.get(lineKey(location)) ?? [];
    return holders.find((holder) => named?.includes(holder) ?? true) ?? named?.at(0);
  };
}

function indexBy(
  versions: readonly Version[],
  keysOf: (version: Version) => readonly string[],
): Map<string, Version[]> {
  const index = new Map<string, Version[]>();
  for (const version of versions) {
    for (const key of new Set(keysOf(version))) {
      const list = index.get(key);
      if (list === undefined) index.set(key, [version]);
      else list.push(version);
    }
  }
  return index;
}
