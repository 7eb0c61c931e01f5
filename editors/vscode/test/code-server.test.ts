// Not part of `pnpm test`: it needs code-server and Chromium on PATH, and the packaged extension.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { expect, it, onTestFinished } from 'vitest';
import { BIN, sandbox } from '../../../apps/cli/test/support.js';
import { findProgram } from '../../../test/support/llvm.js';

const SETTINGS = {
  'gpuc.command': [process.execPath, BIN],
  'files.autoSave': 'off',
  'telemetry.telemetryLevel': 'off',
  'workbench.startupEditor': 'none',
  'extensions.autoCheckUpdates': false,
  'chat.disableAIFeatures': true,
};

/** Starts code-server on a free port of the loopback, and gives its address. */
function start(box, folders) {
  const flags = ['--bind-addr=127.0.0.1:0', '--auth=none', '--disable-workspace-trust'];
  const offline = ['--disable-telemetry', '--disable-update-check', '--disable-proxy'];
  const env = { ...box.env, EXTENSIONS_GALLERY: '{}' };
  const server = spawn('code-server', [...folders, ...flags, ...offline], { env, detached: true });
  onTestFinished(() => void process.kill(-server.pid, 'SIGKILL'));
  return new Promise((resolve, reject) => {
    server.on('exit', () => reject(new Error('code-server ended')));
    server.stdout.on('data', (chunk) => {
      const address = /listening on (http:\S+)/.exec(chunk)?.[1];
      if (address) resolve(address);
    });
  });
}

it('shows a finding, applies its fix, and shows none', async () => {
  const box = sandbox({
    'data/User/settings.json': JSON.stringify(SETTINGS),
    'project/k.s': readFileSync(
      join(import.meta.dirname, '../../../examples/kernels/loose-wait.s'),
    ),
  });
  const folders = [
    `--user-data-dir=${box.path('data')}`,
    `--extensions-dir=${box.path('extensions')}`,
  ];
  const vsix = join(import.meta.dirname, '../dist/gpuc.vsix');
  const installed = box.spawn('code-server', [...folders, '--install-extension', vsix], {
    env: { EXTENSIONS_GALLERY: '{}' },
    timeout: 300_000,
  });
  expect(installed.status, installed.stderr).toBe(0);
  const address = await start(box, folders);

  const browser = await chromium.launch({
    executablePath: findProgram('chromium'),
    args: ['--no-sandbox'],
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(200_000);
  await page.route(
    (url) => url.hostname !== '127.0.0.1',
    (route) => route.abort(),
  );
  await page.goto(`${address}?folder=${box.path('project')}`);
  await page.getByRole('treeitem', { name: 'k.s' }).dblclick();

  const squiggle = page.locator('.squiggly-error');
  await squiggle.waitFor({ state: 'attached' });
  await page.keyboard.press('F8');
  await page.getByText('(missing-wait)').first().waitFor();
  await page.keyboard.press('Control+.');
  await page.getByText(/^Fix missing-wait/).waitFor();
  await page.keyboard.press('Enter');
  await page.locator('.view-line', { hasText: 'vmcnt(0)' }).waitFor();
  await squiggle.waitFor({ state: 'detached' });
  await page
    .getByText(/no\sregister\sin\sflight/)
    .first()
    .waitFor();
  await page.keyboard.press('Control+s');
  await expect.poll(() => box.read('project/k.s'), { timeout: 60_000 }).toContain('vmcnt(0)');
  expect(box.gpuc(['check', 'project/k.s']).status).toBe(0);
});
