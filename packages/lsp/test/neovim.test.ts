import { chmodSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { describeWith } from '../../../test/support/llvm.js';
import { BIN, sandbox } from '../../../apps/cli/test/support.js';

const read = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), 'utf8');

const SESSION = `
local function shown(count)
  assert(vim.wait(50000, function() return #vim.diagnostic.get(0) == count end), 'no diagnostics came')
  return vim.diagnostic.get(0)
end
local finding = shown(1)[1]
io.stdout:write(finding.code, '\\n')
vim.api.nvim_win_set_cursor(0, { finding.lnum + 1, finding.col })
vim.ui.select = function(actions, _, choose) choose(actions[1]) end
vim.lsp.buf.code_action()
io.stdout:write(#shown(0), ' left\\n')
vim.cmd('write')
`;

describeWith(['nvim'], "Neovim, with the manual's lines", () => {
  it('shows a finding, applies its fix, and shows none', () => {
    const box = sandbox({
      'bin/gpuc': `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n`,
      'init.lua': /```lua\n([^]*?)```/.exec(read('docs/editors.md'))[1],
      'session.lua': SESSION,
      'k.s': read('examples/kernels/loose-wait.s'),
    });
    chmodSync(box.path('bin/gpuc'), 0o755);
    expect(box.gpuc(['check', 'k.s']).status).toBe(1);
    const args = ['--headless', '-n', '-u', 'init.lua', 'k.s', '+luafile session.lua', '+qa!'];
    const env = { PATH: `${box.path('bin')}:${process.env.PATH}` };
    const { stdout, stderr } = box.spawn('nvim', args, { env });
    expect(stdout, stderr).toBe('missing-wait\n0 left\n');
    expect(box.gpuc(['check', 'k.s']).status).toBe(0);
  });
});
