import { defineConfig } from 'vitest/config';
import base from '../vitest.config.js';

export default defineConfig({
  resolve: base.resolve,
  test: {
    include: ['conformance/**/*.conformance.ts'],
    isolate: false,
    maxWorkers: '100%',
    testTimeout: 1_800_000,
    hookTimeout: 1_800_000,
  },
});
