import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { Graphviz } from '@hpcc-js/wasm-graphviz';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { describeWith, findProgram } from '../../../test/support/llvm.js';
import { sandbox } from './support.js';

const example = (name) =>
  readFileSync(new URL(`../../../examples/kernels/${name}`, import.meta.url), 'utf8');

const MARKUP = '</script><img src=x onerror=alert(1)>&amp;\\N';
const LOOP = `target triple = "amdgcn-amd-amdhsa"
define void @plain() {
  ret void
}
define amdgpu_kernel void @"<b>search"(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %"${MARKUP}"
"${MARKUP}":
  %i = phi i32 [ 0, %entry ], [ %next, %"${MARKUP}" ]
  %next = add i32 %i, 1
  %hit = icmp eq i32 %i, %id
  br i1 %hit, label %exit, label %"${MARKUP}"
exit:
  %twice = shl i32 %i, 1
  store i32 %twice, ptr addrspace(1) %out
  ret void
}
`;

it('prints the graph alone in a form that Graphviz lays out', async () => {
  const { status, stdout } = sandbox({ 'k.ll': LOOP }).gpuc([
    'run',
    '--passes=',
    '--emit=dot',
    'k.ll',
  ]);
  const { edges } = JSON.parse((await Graphviz.load()).layout(stdout, 'json'));
  expect([status, edges.length]).toEqual([0, 3]);
});

it('writes no page for a function that is not there', () => {
  const box = sandbox({ 'k.ll': LOOP });
  const { status, stderr } = box.gpuc(['view', '--function=plane', 'k.ll', '-o', 'k.html']);
  expect(stderr).toContain("did you mean 'plain'?");
  expect([status, box.list().includes('k.html')]).toEqual([2, false]);
});

describeWith(['chromium'], 'the page', () => {
  let browser;
  beforeAll(async () => {
    const args = ['--disable-gpu', '--disable-quic', '--disable-background-networking'];
    browser = await chromium.launch({ executablePath: findProgram('chromium'), args });
  });
  afterAll(() => browser.close());

  async function open(name, text, flags, colorScheme = 'light') {
    const box = sandbox({ [name]: text });
    box.gpuc(['view', ...flags, name, '-o', 'page.html']);
    const url = pathToFileURL(box.path('page.html')).href;
    const page = await browser.newPage({ colorScheme, offline: true });
    const problems = [];
    page.on('console', (message) => problems.push(message.text()));
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('request', (request) => request.url() === url || problems.push(request.url()));
    await page.goto(url);
    return { page, problems, details: () => page.locator('#details').innerText() };
  }

  it('says why a value is divergent, and keeps names as text', async () => {
    const { page, problems, details } = await open('k.ll', LOOP, []);
    await page.selectOption('#function', '<b>search');
    await page.click('.row.tag-divergent:has-text("%twice = shl")');
    expect(await details()).toMatch(/Why it is divergent[^]*br i1 %hit[^]*workitem\.id\.x/);
    const loop = page.locator('.node.tag-divergent-loop.tag-divergent-branch');
    expect((await loop.textContent()).trim()).toContain(
      '</script><img src=x onerror=alert(1)>&amp;',
    );
    expect(await page.locator('img, b').count()).toBe(0);
    expect(problems).toEqual([]);
  });

  it("says what a wait waits for, and shows each pass's changes", async () => {
    const flags = ['--passes=uniformity,waitcnt'];
    const { page, problems, details } = await open('k.s', example('dot-product.s'), flags, 'dark');
    await page.click('.row.added.tag-wait:has-text("vmcnt(2)")');
    expect(await details()).toMatch(/What it waits for[^]*global_load_dword v5/);
    await page.click('#stages button:has-text("uniformity")');
    expect(await page.locator('.row.added, .row.tag-wait').count()).toBe(0);
    expect(problems).toEqual([]);
  });

  it('shows a hazard with its path, and the wait that a repair replaced', async () => {
    const flags = ['--passes=check-waits,waitcnt'];
    const { page, problems, details } = await open('k.s', example('loose-wait.s'), flags);
    expect(await page.locator('#findings h2').allInnerTexts()).toEqual([
      'Found before the edits (1)',
    ]);
    await page.click('#findings button');
    expect(await details()).toMatch(/v7 is read[^]*A path that leads here[^]*global_load_dword/);
    // The load is the last trip of an .irp, whose trips share a line.
    expect(await details()).toMatch(/v\[v_in\+3\][^\n]*\s+the load starts here/);
    expect(await page.locator('.row.removed .text').allInnerTexts()).toEqual([
      's_waitcnt vmcnt(1)',
    ]);
    expect(problems).toEqual([]);
  });
});
