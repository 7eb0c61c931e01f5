import { fileTests } from '@gpuc/testkit';
import { it } from 'vitest';
import { plugins } from './support.js';

for (const { name, run } of fileTests(new URL('cases', import.meta.url), { plugins }))
  it(name, run);
