import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const packages = fileURLToPath(new URL('packages', import.meta.url));

export default defineConfig({
  resolve: {
    alias: [
      { find: /^@gpuc\/ir\/([a-z]+)$/, replacement: `${packages}/ir/src/$1.ts` },
      { find: /^@gpuc\/([a-z-]+)$/, replacement: `${packages}/$1/src/index.ts` },
    ],
  },
  test: {
    include: ['{packages,apps,examples}/*/test/**/*.test.ts', 'test/**/*.test.ts'],
    // No package keeps module-level state, so test files can share their imports.
    isolate: false,
    maxWorkers: '100%',
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
