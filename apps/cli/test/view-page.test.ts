import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { object } from '../../../packages/target-amdgpu/test/objects/containers.js';
import { describeWith, findProgram } from '../../../test/support/llvm.js';
import { sandbox } from './support.js';
import * as kernels from './view-kernels.js';

const { example } = kernels;
const CLAMP = example('clamp.s').replace('\ts_waitcnt vmcnt(0)\n', '');

/** Each page's flags, and its files with the input first. */
const PAGES = {
  loop: [[], { 'k.ll': kernels.LOOP }],
  three: [['--passes=check-waits,waitcnt'], { 'k.s': kernels.THREE_FUNCTIONS }],
  second: [['--passes=check-waits', '--function=second'], { 'k.s': kernels.THREE_FUNCTIONS }],
  dot: [['--passes=uniformity,waitcnt'], { 'k.s': example('dot-product.s') }],
  clamp: [['--passes=uniformity,check-waits,skip-branches,waitcnt'], { 'k.s': CLAMP }],
  loose: [['--passes=check-waits,waitcnt'], { 'k.s': example('loose-wait.s') }],
  include: [['--passes='], kernels.WITH_INCLUDE],
  tile: [['--work-group-size=128'], { 'k.s': kernels.TILE }],
  object: [['--passes='], () => ({ 'k.o': object(kernels.HIDDEN_STALL, 'gfx942') })],
  loops: [['--passes=uniformity'], { 'k.s': kernels.TWO_LOOPS }],
  numbered: [['--passes=uniformity,resloop'], { 'k.ll': kernels.NUMBERED }],
  merged: [['--passes=lsopt', '--mcpu=gfx942'], { 'k.mir': example('blur-row.mir') }],
  lowered: [['--passes=uniformity,waitcnt', '--mcpu=gfx942'], { 'k.ll': example('search.ll') }],
};

describeWith(['chromium'], 'the page', () => {
  let browser, page, folder;
  const problems = [];
  const written = new Set();

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'gpuc-view-'));
    const args = ['--disable-gpu', '--disable-quic', '--disable-background-networking'];
    browser = await chromium.launch({ executablePath: findProgram('chromium'), args });
    page = await browser.newPage({ offline: true, viewport: { width: 1320, height: 600 } });
    page.setDefaultTimeout(20_000);
    page.on('console', (message) => problems.push(message.text()));
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('request', (request) => request.isNavigationRequest() || problems.push(request.url()));
  });
  afterEach(() => expect(problems.splice(0)).toEqual([]));
  afterAll(async () => {
    await browser.close();
    rmSync(folder, { recursive: true });
  });

  let visits = 0;
  async function open(name, hash = '') {
    const path = join(folder, `${name}.html`);
    if (!written.has(name)) {
      const [flags, given] = PAGES[name];
      const files = typeof given === 'function' ? given() : given;
      writeFileSync(path, sandbox(files).gpuc(['view', ...flags, Object.keys(files)[0]]).stdout);
      written.add(name);
    }
    // The query makes it a fresh load, where only the hash would differ.
    await page.goto(`${pathToFileURL(path)}?${visits++}#${hash}`);
    await page.waitForSelector('.row');
  }

  const soon = (read) => expect.poll(read, { timeout: 20_000 });
  const texts = (selector) =>
    page.$$eval(selector, (all) => all.map((one) => one.textContent.trim().replace(/\s+/g, ' ')));
  const shows = (selector) => soon(() => texts(selector));
  const details = () => soon(() => page.innerText('#details'));
  const selectedLine = () => page.getAttribute('.row[aria-selected=true]', 'data-line');
  const goToStage = (name) => page.click(`#stages button:has-text("${name}")`);
  const boxOf = (selector) => page.locator(selector).first().boundingBox();
  async function pick(filter) {
    await page.fill('#function', filter);
    await page.keyboard.press('Enter');
  }

  it('says why a value is divergent, under a signature, and keeps names as text', async () => {
    await open('loop');
    await pick('<b>');
    await page.click('.row.divergent:has-text("%twice = shl")');
    await details().toMatch(/Why it is divergent[^]*br i1 %hit[^]*workitem\.id\.x/);
    expect(await texts('#signature')).toEqual([
      'define amdgpu_kernel void @"<b>search"(ptr addrspace(1) %out)',
    ]);
    expect(await texts('.in-loop .node > *')).toEqual([kernels.MARKUP, 'divergent loop']);
    expect(await page.locator('img, b').count()).toBe(0);
  });

  describe('its URL', () => {
    const shown = async () => [await page.inputValue('#function'), ...(await texts('#signature'))];

    it('goes back to a function, with the picker and the line', async () => {
      await open('three');
      await page.click('.row[data-line="7"]');
      await pick('sec');
      await soon(shown).toEqual(['second', 'second']);
      await page.goBack();
      await soon(shown).toEqual(['first', 'first']);
      expect(await selectedLine()).toBe('7');
    });

    it('links to a line far down, and survives a reload', async () => {
      await open('three', 'function=long&stage=0&line=800');
      expect(await selectedLine()).toBe('800');
      await page.click('.row[data-line="801"]');
      await page.reload();
      expect(await selectedLine()).toBe('801');
      expect(await texts('#stages [aria-current=step]')).toEqual(['input']);
    });

    it('shows the defaults for what it does not know', async () => {
      await open('three', 'function=none&stage=length&line=%&zoom=0&list=x');
      expect(await shown()).toEqual(['first', 'first']);
    });
  });

  it('explains an added wait by all the loads that it ends', async () => {
    await open('dot');
    await page.click('.row.added:has-text("lgkmcnt(0)")');
    await details().toMatch(/Added by waitcnt[^]*What it waits for/);
    expect(await texts('.explanation:not(.cost) .steps .number')).toEqual(['12', '13', '14']);
  });

  it('keeps a finding through an unrelated edit, and drops it at the repair', async () => {
    await open('clamp', 'stage=3&line=15');
    expect(await texts('.row.removed .source')).toContain('s_cbranch_execz .Lstore');
    expect(await texts('.row.error .source')).toContain('v_cmp_le_f32_e32 vcc, 0, v1');
    await details().toMatch(/v1 is read while/);
    await goToStage('waitcnt');
    await details().toMatch(/gone after waitcnt/);
    await details().not.toMatch(/v1 is read while/);
    expect(await texts('.row.error')).toEqual([]);
  });

  describe('its source', () => {
    it("shows a macro's use, which folds open", async () => {
      await open('loose', 'stage=0');
      expect(await texts('.row.fold .number')).toEqual(['', '13', '16', '18']);
      expect((await texts('.row .number')).filter((line) => line === '18')).toEqual(['18']);
      await page.click('.row.fold:has-text("add_pair v_in+2")');
      await shows('.row.nested .number').toEqual(['7', '8']);
      expect((await texts('.row.nested .source'))[0]).toMatch(/^v_add_f32 .* v\[v_in\+2\]$/);
      await page.keyboard.press('ArrowLeft');
      await shows('.row.nested').toEqual([]);
    });

    it('names an included file, and folds the later trips of a repetition', async () => {
      await open('include');
      expect((await texts('.row .source')).slice(2, -1)).toEqual([
        'v_nop',
        '.include "body.inc"',
        'body.inc',
        'v_mov_b32 v4, 4',
        '// halfway',
        's_nop 5',
        'k.s',
        '.rept 3',
        'v_mov_b32 v1, 1',
        's_nop 2',
        'lines 6 to 7 again',
        '.endr',
      ]);
      await page.click('.row:has-text("s_nop 5")');
      await shows('#details-pane h2').toEqual(['body.inc:3']);
      await shows('#costs :is(.label, .number)').toEqual([
        'wait states: 6',
        'body.inc:3',
        'wait states: 3, in each of 3 copies',
        'line 7',
      ]);
    });

    describeWith(['llc-22'], 'with LLVM', () => {
      it('names the file of lowered code', async () => {
        await open('lowered', 'stage=2');
        expect((await texts('#origin'))[0]).toMatch(/^k\.ll \(MIR /);
        expect((await texts('#signature'))[0]).toMatch(/^define amdgpu_kernel void @/);
      });
    });

    it('says what a merged load replaces, and numbers lines in remarks as the rows are', async () => {
      await open('merged');
      await page.click('.row.added:has-text("DS_READ2")');
      await details().toMatch(/In place of %2:.*DS_READ_B32[^]*In place of %3:/);
      await page.click('.row:has-text("%0, 12, 0")');
      const [write] = await texts('.row:has-text("DS_WRITE") .number');
      await details().toContain(`DS_WRITE_B32_gfx9 on line ${write} `);
    });

    it('numbers values as the real output does', async () => {
      const box = sandbox({ 'k.ll': kernels.NUMBERED });
      const output = box.gpuc(['run', '--passes=resloop', 'k.ll']).stdout.split('\n');
      const line = output.findIndex((text) => text.includes('fmul'));
      const name = /%\d+/.exec(output[line])[0];
      expect(name).not.toBe('%7');
      await open('numbered', 'line=7');
      expect(await texts('.row[aria-selected=true] :is(.number, .source)')).toEqual([
        String(line + 1),
        output[line].trim(),
      ]);
      await details().toContain(`${name} is divergent`);
    });
  });

  describe('finding things', () => {
    it('matches a register in a range, and behind a symbol', async () => {
      await open('three', 'function=long');
      await page.keyboard.press('/');
      await page.keyboard.type('v190');
      await shows('#hits').toEqual(['2 lines']);
      await page.keyboard.press('Enter');
      await shows('.row[aria-selected=true] mark').toEqual(['v[190:191]']);
      await page.keyboard.press('Enter');
      await shows('.row[aria-selected=true] .source').toEqual(['v_mov_b32 v[v_last], 1']);
      await page.goBack();
      await shows('#hits').toEqual(['2 lines']);
      await page.fill('#search', 'v19');
      await shows('#hits').toEqual(['1 line']);
    });

    it('filters the functions, and marks changed ones and their blocks', async () => {
      await open('three');
      await page.click('#function');
      await shows('.choice').toEqual(['first1 change', 'second1 change', 'long']);
      await page.keyboard.type('on');
      await shows('.choice .name').toEqual(['second', 'long']);
      expect(await texts('.node.changed .name')).toEqual(['.Lskip']);
      expect(await texts('#changes .label')).toEqual(['added by waitcnt in .Lskip']);
    });

    it('tells uniform loops from divergent ones, once a pass has looked', async () => {
      await open('loops');
      expect(await texts('.row.block .badge')).toEqual(['uniform loop', 'divergent loop']);
      await goToStage('input');
      await shows('.row.block .badge').toEqual(['loop', 'loop']);
    });

    it('draws only what is in sight of a large function, and zooms in place', async () => {
      await open('three', 'function=long&line=500');
      expect(await page.locator('.row, .slot').count()).toBeLessThan(70);
      const label = '.slot[aria-selected=true] .name';
      const before = await boxOf(label);
      expect(before.height).toBeGreaterThanOrEqual(14);
      await page.click('[aria-label="Zoom in"]');
      await soon(async () => (await boxOf(label)).height).toBeGreaterThan(before.height);
      expect(Math.abs((await boxOf(label)).y - before.y)).toBeLessThan(8);
    });
  });

  describe('its details', () => {
    it('lists each step of a path once, and marks the one that is clicked', async () => {
      await open('three', 'stage=1');
      await page.click('#findings .item');
      await shows('.error .steps code').toEqual([
        'global_load_dword v1, v0, s[0:1]',
        '.Lskip:',
        'v_mov_b32 v2, v1',
      ]);
      expect(await texts('.error .steps .message')).toEqual([
        'the load starts here',
        'enters .Lskip',
      ]);
      await page.click('.steps button:has-text("enters")');
      await shows('.steps [aria-current=true] code').toEqual(['.Lskip:']);
      expect(await texts('.row.step .source')).toEqual(['.Lskip:']);
      expect(await selectedLine()).toBe('7');
    });

    it('opens at its top, and tells the trips of a repetition apart', async () => {
      await open('loose', 'stage=1');
      await page.click('#findings .item');
      await details().toMatch(/v\[v_in\+3\][^\n]*\s+the load starts here/);
      const scroll = (by) =>
        page.$eval('#details', (panel, by) => ((panel.scrollTop += by), panel.scrollTop), by);
      expect(await scroll(200)).toBeGreaterThan(0);
      await page.click('.row[data-line="17"]');
      await details().toMatch(/What it waits for/);
      expect(await scroll(0)).toBe(0);
    });

    it('keeps the selection from stage to stage', async () => {
      await open('loose', 'stage=1&line=17');
      await goToStage('waitcnt');
      await details().toMatch(/Changed by waitcnt[^]*In place of s_waitcnt vmcnt\(1\)/);
      expect(await texts('.row[aria-selected=true] .source')).toEqual(['s_waitcnt vmcnt(0)']);
    });
  });

  describe('its figures', () => {
    it('shows pressure as a strip, a stall as heat, and the hot loop', async () => {
      await open('tile');
      const live = (line) => `.row[data-line="${line}"] [data-column=liveVgprs]`;
      const widths = await page.$$eval(`${live(3)}, ${live(5)}`, (cells) =>
        cells.map((cell) => parseFloat(cell.style.getPropertyValue('--level'))),
      );
      expect(widths[0]).toBeLessThan(widths[1]);
      await page.click('.row:has([data-column=stallCycles].heat-4)');
      await details().toMatch(
        /^s_waitcnt vmcnt\(0\)[^]*Modelled stall cycles[^]*global_load_dword v4/,
      );
      expect(await texts('.slot:is(.heat-3, .heat-4) .name')).toEqual(['again']);
      await page.click('.tabs button:has-text("Costs")');
      await shows('#costs .item:first-child .label').toEqual([
        expect.stringMatching(/stall.*in a loop$/),
      ]);
    });

    describeWith(['llvm-mc-22'], 'in machine code', () => {
      it('gives offsets, and draws a stall faintly that the pace hides', async () => {
        await open('object');
        await page.click('.row:has([data-column=stallCycles].heat-1)');
        await details().toMatch(/^s_waitcnt vmcnt\(0\)[^]*0 at the chip's pace[^]*Offset\s+\+0x1c/);
      });
    });

    it('draws the lanes and banks of a conflict', async () => {
      await open('tile', 'line=5');
      const cells = await texts('.banks .collides title');
      expect(cells).toEqual(Array.from({ length: 32 }, (_, lane) => `lane ${lane}, bank 0`));
    });

    it('marks both ends of a race, and shows it from either', async () => {
      await open('tile', 'line=5');
      expect(await texts('.row.error .badge')).toEqual([
        'lds-race, earlier access',
        'lds-race, later access',
      ]);
      expect(await texts('.ends code')).toEqual(['ds_write_b32 v1, v0', 'ds_read_b32 v3, v2']);
      expect((await texts('.ends .message')).join()).toMatch(
        /^Earlier: wave \d, lane \d+,Later: wave/,
      );
    });
  });

  it('can be used by keyboard alone', async () => {
    await open('three', 'function=long');
    await page.focus('[aria-label="Zoom in"]');
    const focus = () =>
      page.$eval(':focus', (focused) => [focused.id, getComputedStyle(focused).outlineStyle]);
    await page.keyboard.press('Tab');
    expect(await focus()).toEqual(['graph', 'solid']);
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('ArrowDown');
    await shows('.row[aria-selected=true] .source').toEqual(['.Lblock1:']);
    await page.keyboard.press('Tab');
    expect(await focus()).toEqual(['code', 'solid']);
    await page.keyboard.press('PageDown');
    await soon(async () => Number(await selectedLine())).toBeGreaterThan(30);
    const paged = Number(await selectedLine());
    await page.keyboard.press('ArrowDown');
    await soon(selectedLine).toBe(String(paged + 1));
  });

  it("leaves other functions' findings out under --function", async () => {
    await open('second');
    expect(await texts('#findings .number')).toEqual(['line 11']);
  });

  it.each(['light', 'dark'])('passes axe-core in the %s theme', async (colorScheme) => {
    await page.emulateMedia({ colorScheme });
    const violations = [];
    for (const [name, hash] of [
      ['tile', 'line=5&step=7&search=v1'],
      ['clamp', 'stage=3'],
    ]) {
      await open(name, hash);
      if (name === 'clamp') await page.click('#function');
      await page.evaluate(axe.source);
      const result = await page.evaluate(`axe.run({ resultTypes: ['violations'] })`);
      violations.push(
        ...result.violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
      );
    }
    expect(violations).toEqual([]);
  });
});
