// Times the viewer's page in Chromium, from the start of loading until it has drawn code and
// answered a key, beside the page of the smallest example. Usage: viewer.ts [--runs N] [SHARED]
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { chromium, type Browser } from 'playwright-core';
import type { ViewIndex } from '../apps/cli/src/view/data.js';
import { buildCorpus } from '../scripts/corpus.js';
import { CLI, median } from './measure.js';

const LIMIT = 5;
const SMALLEST = join(import.meta.dirname, '../examples/kernels/bindless.ll');

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    runs: { type: 'string', default: '7' },
    chromium: { type: 'string', default: '/usr/bin/chromium' },
  },
});

/** Runs in the page, so that no message to or from the browser is timed. */
const PRESS_A_KEY = `
  const until = async (selector) => {
    while (!document.querySelector(selector)) await new Promise(requestAnimationFrame);
    return document.querySelector(selector);
  };
  window.usable = until('#code .row').then(async (row) => {
    row.dispatchEvent(new KeyboardEvent('keydown', { key: 'End', bubbles: true }));
    await until('.row[aria-selected=true]');
    await new Promise(requestAnimationFrame);
    return performance.now();
  });`;

function writePage(input: string, folder: string): string {
  const page = join(folder, `${basename(input)}.html`);
  const { status, stderr } = spawnSync(process.execPath, [CLI, 'view', input, '-o', page]);
  if (status === null || status === 2) throw new Error(`no page for ${input}: ${String(stderr)}`);
  return page;
}

/** The worst that a link can ask for: the function with the most data. */
async function largestFunctionIn(browser: Browser, path: string): Promise<string> {
  const page = await browser.newPage();
  await page.goto(pathToFileURL(path).href);
  const { functions } = JSON.parse((await page.textContent('#index')) ?? '') as ViewIndex;
  const packed = await page.locator('script[id^=function-]').allTextContents();
  const sizes = packed.map(({ length }) => length);
  await page.close();
  return functions[sizes.indexOf(Math.max(...sizes))].name;
}

async function timeOnce(browser: Browser, url: string): Promise<number> {
  const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });
  await page.addInitScript(PRESS_A_KEY);
  await page.goto(url);
  const milliseconds = await page.evaluate<number>('usable');
  await page.close();
  return milliseconds;
}

const corpus = buildCorpus(resolve(positionals.at(0) ?? '../shared'), ['gfx942']);
const folder = mkdtempSync(join(tmpdir(), 'gpuc-bench-'));
const browser = await chromium.launch({ executablePath: flags.chromium, args: ['--disable-gpu'] });
try {
  const inputs = [SMALLEST, join(corpus, 'gfx942/basic.ll'), join(corpus, 'gfx942/basic.s')];
  const pages = inputs.map((input) => writePage(input, folder));
  const urls: string[] = [];
  for (const page of pages) {
    const name = await largestFunctionIn(browser, page);
    urls.push(`${pathToFileURL(page).href}#function=${encodeURIComponent(name)}`);
  }
  const samples = urls.map((): number[] => []);
  for (let run = 0; run < Number(flags.runs); run++)
    for (const [at, url] of urls.entries()) samples[at].push(await timeOnce(browser, url));

  const times = samples.map(median);
  console.log('| Input | Page | Usable after | Ratio |\n| --- | --- | --- | --- |');
  inputs.forEach((input, at) => {
    const size = `${(statSync(pages[at]).size / 1e3).toFixed(0)} kB`;
    const ratio = (times[at] / times[0]).toFixed(2);
    console.log(`| ${basename(input)} | ${size} | ${times[at].toFixed(0)} ms | ${ratio} |`);
  });
  process.exitCode = times.every((time) => time <= LIMIT * times[0]) ? 0 : 1;
} finally {
  await browser.close();
  rmSync(folder, { recursive: true, force: true });
}
