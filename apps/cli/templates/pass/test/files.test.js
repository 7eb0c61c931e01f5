import { test } from 'node:test';
import { fileTests } from '@gpuc/testkit';
import plugin from '../dist/index.js';

const cases = new URL('cases', import.meta.url);
for (const { name, run } of fileTests(cases, { plugins: [plugin] })) test(name, run);
