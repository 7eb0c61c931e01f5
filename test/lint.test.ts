import { fileURLToPath } from 'node:url';
import { ESLint } from 'eslint';
import tseslint from 'typescript-eslint';
import { describe, expect, it } from 'vitest';

const eslint = new ESLint({
  cwd: fileURLToPath(new URL('..', import.meta.url)),
  overrideConfig: tseslint.configs.disableTypeChecked,
  ruleFilter: ({ ruleId }) => ruleId.startsWith('gpuc/'),
});

const AMDGPU = 'packages/target-amdgpu/src';
const WAITCNT = 'packages/pass-waitcnt/src';

async function refusals(filePath, code) {
  const [{ messages }] = await eslint.lintText(code, { filePath });
  return messages.map(({ ruleId, message }) => ruleId ?? message);
}

describe('patterns on mnemonics', () => {
  it.each([
    '/^v_mfma/',
    '/^(?:t?buffer|flat)_/',
    '/^[sv]_movrel/',
    '/^(G_BR|S_BRANCH)$/',
    'new RegExp(`^ds_${verb}`)',
    "text.startsWith('s_')",
    "at.opcode.endsWith('_dpp')",
    "info.name.includes('isfirst')",
    'STORES.test(opcode)',
    '({ name }: OpcodeInfo) => /_inv$/.test(name)',
  ])('%s is refused outside isa/', async (code) => {
    for (const folder of [`${AMDGPU}/asm`, `${WAITCNT}/repair`]) {
      expect(await refusals(`${folder}/new.ts`, code)).toEqual(['gpuc/no-mnemonic-patterns']);
    }
    expect(await refusals(`${AMDGPU}/isa/new.ts`, code)).toEqual([]);
  });

  it.each([
    "opcode === 's_nop'",
    "module.opcodes.includes('s_clause')",
    "opcode.startsWith('.')",
    '/^(exec|flat_scratch)/',
    "({ name }: Label) => name.endsWith('_end')",
  ])('%s is allowed', async (code) => {
    expect(await refusals(`${AMDGPU}/asm/new.ts`, code)).toEqual([]);
  });
});

describe('layers', () => {
  it.each([
    [`${AMDGPU}/isa/new.ts`, "import type { A } from '../machine/subtarget.js';"],
    [`${AMDGPU}/asm/edit/new.ts`, "export * from '../../machine/operands.js';"],
    [`${AMDGPU}/machine/new.ts`, "await import('../lowering/index.js');"],
    [`${AMDGPU}/lowering/new.ts`, "import '../target.js';"],
    [`${AMDGPU}/capabilities/counters/new.ts`, "import '../divergence/rules.js';"],
    [`${AMDGPU}/unlisted/new.ts`, 'export {};'],
    [`${WAITCNT}/analysis/new.ts`, "import '../paths/subjects.js';"],
    [`${WAITCNT}/repair/new.ts`, "import '../report/wording.js';"],
  ])('%s may not say %s', async (file, code) => {
    expect(await refusals(file, code)).toEqual(['gpuc/layers']);
  });

  it.each([
    [`${AMDGPU}/asm/edit/new.ts`, '../flow/walk.js'],
    [`${AMDGPU}/capabilities/counters/new.ts`, './waits.js'],
    [`${AMDGPU}/capabilities/counters/new.ts`, '../../isa/chips.js'],
    [`${WAITCNT}/new.ts`, './report/findings.js'],
  ])('%s may import %s', async (file, path) => {
    expect(await refusals(file, `import '${path}';`)).toEqual([]);
  });
});
