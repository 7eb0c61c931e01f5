import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';

// Plugins of API version 1 name these as peers with the range ^0.1.0, which 0.2.0 would leave.
it.each(['ir', 'pass-uniformity', 'testkit'])(
  'keeps @gpuc/%s in the range of its peers',
  (name) => {
    const manifest = join(import.meta.dirname, '../packages', name, 'package.json');
    expect(JSON.parse(readFileSync(manifest, 'utf8')).version).toMatch(/^0\.1\./);
  },
);
