import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The folder of the CLI's package. This file lies one level below it, as source and as built. */
export const cliRoot = dirname(dirname(fileURLToPath(import.meta.url)));

export function cliVersion(): string {
  const text = readFileSync(join(cliRoot, 'package.json'), 'utf8');
  return (JSON.parse(text) as { version: string }).version;
}
