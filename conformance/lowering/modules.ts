// The modules of a sweep, each with a target, and what llc alone makes of them.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const NEWER_CHIPS = ['gfx90a', 'gfx942', 'gfx950', 'gfx1030', 'gfx1100', 'gfx1201', 'gfx1250'];
const CACHE = process.env.GPUC_LLC_CACHE ?? join(tmpdir(), 'gpuc-llc-cache');
const VERSION = spawnSync('llc-22', ['--version'], { encoding: 'utf8' }).stdout;

const digest = (...parts) => createHash('sha256').update(parts.join('\0')).digest('hex');

/** A number that looks random, but is the same in every run. */
export const drawn = (...parts) => parseInt(digest(...parts).slice(0, 8), 16);

/** A folder's modules in a shuffled order, so that the first few hundred are a fair sample. */
export function moduleNames(folder) {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.ll'))
    .sort((a, b) => drawn(a) - drawn(b));
}

/**
 * The module with the first of its targets for which llc compiles it; undefined if there is none.
 * With `newer`, every other module is first tried on a recent chip.
 */
export function compiledModule(folder, name, { newer = false } = {}) {
  const text = readFileSync(join(folder, name), 'utf8');
  const stated = statedTargets(text);
  if (stated.length === 0) return undefined;
  const own = stated[drawn('line', name) % stated.length];
  const cpu = NEWER_CHIPS[drawn('chip', name) % NEWER_CHIPS.length];
  const moves = newer && drawn('move', name) % 2 === 0 && !text.includes('"target-cpu"');
  for (const target of moves ? [{ triple: own.triple, cpu }, own] : [own]) {
    const assembly = directRun(text, target);
    if (assembly !== undefined) return { name, text, target, assembly };
  }
  return undefined;
}

/** From the `RUN:` lines of llc, as in LLVM's tests. The module's own triple and chip win. */
function statedTargets(text) {
  const triple = /^target triple = "(.*)"/m.exec(text)?.[1];
  const chips = new Set([...text.matchAll(/"target-cpu"="([^"]+)"/g)].map(([, chip]) => chip));
  const lines = text.match(/^; *RUN: *llc .*/gm) ?? [''];
  return lines.flatMap((line) => {
    const flag = (name) => new RegExp(`-${name}[= ](\\S+)`).exec(line)?.[1];
    const named = triple ?? flag('mtriple') ?? flag('march') ?? 'amdgcn';
    if (!named.startsWith('amdgcn')) return [];
    const cpu = chips.size === 1 ? [...chips][0] : (flag('mcpu') ?? 'gfx700');
    return [{ triple: named, cpu, features: flag('mattr') }];
  });
}

function directRun(text, { triple, cpu, features }) {
  const args = [`-mtriple=${triple}`, `-mcpu=${cpu}`, ...(features ? [`-mattr=${features}`] : [])];
  const path = join(CACHE, digest(VERSION, ...args, text));
  if (!existsSync(path)) {
    const options = { input: text, encoding: 'utf8', maxBuffer: 2 ** 30 } as const;
    const { status, stdout, stderr } = spawnSync('llc-22', args, options);
    mkdirSync(CACHE, { recursive: true });
    writeFileSync(path, status === 0 && !stderr.includes('recognized processor') ? stdout : '');
  }
  return readFileSync(path, 'utf8') || undefined;
}
