import { join } from 'node:path';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';
import { layers } from './scripts/lint/layers.js';
import { noMnemonicPatterns } from './scripts/lint/mnemonics.js';

const source = ['{packages,apps,editors,examples}/*/src/**/*.{ts,tsx}', '{bench,scripts}/**/*.ts'];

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

/** Each of the folders under `root` imports only from those before it. */
function layered(root, order) {
  const options = { root: join(import.meta.dirname, root), order };
  return { files: [`${root}/**`], rules: { 'gpuc/layers': ['error', options] } };
}

const amdgpu = 'packages/target-amdgpu/src';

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
  onlyImports(['apps/cli/src/editor/**'], ['ir', 'lsp']),
  onlyImports(
    ['packages/pass-{resloop,scalarize}/src/**', 'examples/*/src/**'],
    ['ir', 'pass-uniformity'],
  ),
  { plugins: { gpuc: { rules: { layers, 'no-mnemonic-patterns': noMnemonicPatterns } } } },
  layered(amdgpu, ['isa', 'llvm', 'objects', 'asm', 'machine', 'capabilities/*', 'lowering']),
  layered('packages/pass-waitcnt/src', ['analysis', 'paths', 'repair', 'report', 'measure']),
  {
    files: [`${amdgpu}/**`, 'packages/pass-*/src/**'],
    ignores: [
      `${amdgpu}/isa/**`,
      // These recognise a file as AMDGPU code, or its wave size, before any chip is known.
      `${amdgpu}/{target,asm/read,machine/wave-size}.ts`,
      // Their opcodes are those of LLVM IR, which no target owns.
      'packages/pass-resloop/src/{values,lookups}.ts',
      `${amdgpu}/capabilities/resources/{backend,scalar-loads,scalar-unit}.ts`,
      // This edits what LLVM's programs print, as text.
      `${amdgpu}/lowering/**`,
      // The merge shapes take an opcode's name apart to spell the wider one.
      `${amdgpu}/capabilities/memory-accesses/**`,
    ],
    rules: { 'gpuc/no-mnemonic-patterns': 'error' },
  },
);
