import amdgpu from '@gpuc/target-amdgpu';
import { fileTests } from '@gpuc/testkit';
import { test } from 'vitest';
import plugin from '../src/index.js';

const cases = new URL('cases', import.meta.url);
for (const { name, run } of fileTests(cases, { plugins: [amdgpu, plugin] })) test(name, run);
