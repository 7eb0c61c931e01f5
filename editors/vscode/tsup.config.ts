import { defineConfig } from 'tsup';

export default defineConfig({
  entry: ['src/extension.ts'],
  format: 'cjs',
  target: 'node20',
  external: ['vscode'],
  clean: true,
});
