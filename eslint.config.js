import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

const source = ['{packages,apps,examples}/*/src/**/*.ts', '{bench,scripts}/**/*.ts'];

/** Imports point at `ir`: the files may import no gpuc package but those allowed. */
function onlyImports(files, allowed) {
  const patterns = [
    {
      group: ['@gpuc/*', ...allowed.map((name) => `!@gpuc/${name}`)],
      message: 'Imports point at @gpuc/ir: see docs/architecture.md.',
    },
    { regex: '(^|/)(pass-[^/]+|target-[^/]+|ir|testkit|cli)/(src|dist)/' },
  ];
  return { files, rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

export default defineConfig(
  { ignores: ['**/dist/', '**/.turbo/', '.cache/', 'standalone/'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    languageOptions: { globals: { process: 'readonly', console: 'readonly', URL: 'readonly' } },
    rules: { eqeqeq: 'error' },
  },
  {
    files: source,
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: {
      parserOptions: { project: './tsconfig.json', tsconfigRootDir: import.meta.dirname },
    },
    rules: {
      '@typescript-eslint/consistent-type-imports': 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  {
    // Node starts CommonJS sooner than a module.
    files: ['apps/cli/bin/*.js'],
    languageOptions: { sourceType: 'commonjs' },
    rules: { '@typescript-eslint/no-require-imports': 'off' },
  },
  { files: ['packages/*/src/**'], rules: { 'no-console': 'error' } },
  onlyImports(['{packages,apps}/*/src/**'], ['ir']),
  onlyImports(['packages/pass-resloop/src/**', 'examples/*/src/**'], ['ir', 'pass-uniformity']),
);
