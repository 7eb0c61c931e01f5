// Times `gpuc lsp` from an edit to its diagnostics, beside whole `gpuc check` processes on the same
// file, and watches its memory. Usage: editor.ts [--edits N] [FILE]
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import * as lsp from 'vscode-languageserver/node';
import { CLI, median } from './measure.js';

const TIME_LIMIT = 1 / 3;
const MEMORY_LIMIT = 1.2;
const ROUNDS = 10;
const EDIT = 'global_load_dword v2, v[0:1], off\nv_mov_b32 v3, v2\n';

/** One kernel of 10,000 lines: loops that stage loads through LDS. */
function kernel(): string {
  const loop = (index: number): string[] => [
    `s_movk_i32 s8, ${16 + index}`,
    `loop${index}:`,
    ...[0, 1, 2, 3].map(
      (i) => `global_load_dword v[in+${i}], v[0:1], off offset:${8 * index + 4 * i}`,
    ),
    ...[0, 1, 2, 3].flatMap((i) => [
      `s_waitcnt vmcnt(${3 - i})`,
      `ds_write_b32 v20, v[in+${i}] offset:${1024 * i}`,
    ]),
    's_waitcnt lgkmcnt(0)',
    's_barrier',
    ...[0, 1, 2, 3].map((i) => `ds_read_b32 v${8 + i}, v20 offset:${1024 * i}`),
    's_waitcnt lgkmcnt(0)',
    ...Array.from(
      { length: 16 },
      (_, i) => `v_fmac_f32 v${24 + i}, v${8 + (i % 4)}, v${8 + (i >> 2)}`,
    ),
    's_sub_u32 s8, s8, 1',
    's_cmp_lg_u32 s8, 0',
    `s_cbranch_scc1 loop${index}`,
  ];
  const head = ['.amdgcn_target "amdgcn-amd-amdhsa--gfx942"', '.set in, 4', 'kernel:'];
  const body = Array.from({ length: 250 }, (_, index) => loop(index)).flat();
  return [...head, ...body, 's_endpgm', ''].join('\n');
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { edits: { type: 'string', default: '1000' } },
});
const text = positionals.length > 0 ? readFileSync(positionals[0], 'utf8') : kernel();
const folder = mkdtempSync(join(tmpdir(), 'gpuc-bench-'));
const path = join(folder, 'kernel.s');
const uri = pathToFileURL(path).href;
writeFileSync(path, text);

const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
const server = spawn(process.execPath, [CLI, 'lsp', '--stdio'], { env });
const connection = lsp.createProtocolConnection(server.stdout, server.stdin);
let onPublished: (count: number) => void = () => undefined;
connection.onNotification(lsp.PublishDiagnosticsNotification.type, ({ diagnostics }) =>
  onPublished(diagnostics.filter(({ code }) => code === 'missing-wait').length),
);
connection.listen();

/** Sends a notification, and gives the number of missing waits that the server then shows. */
function missingWaitsAfter(method: string, params: object): Promise<number> {
  return new Promise((resolve) => {
    onPublished = resolve;
    void connection.sendNotification(`textDocument/${method}`, params);
  });
}

/** Odd versions put a fault before the last `s_endpgm`, and even ones take it out. */
async function timeEdit(version: number, line: number, before: number): Promise<number> {
  const adds = version % 2 === 1;
  const range = lsp.Range.create(line, 0, adds ? line : line + 2, 0);
  const contentChanges = [{ range, text: adds ? EDIT : '' }];
  const started = performance.now();
  const count = await missingWaitsAfter('didChange', {
    textDocument: { uri, version },
    contentChanges,
  });
  if (count > before !== adds) throw new Error(`edit ${version} gave ${count} missing waits`);
  return performance.now() - started;
}

function timeCheck(): number {
  const started = performance.now();
  const { status } = spawnSync(process.execPath, [CLI, 'check', path], { env, stdio: 'ignore' });
  if (status === null || status === 2) throw new Error("'gpuc check' failed");
  return performance.now() - started;
}

function megabytes(): number {
  return Number(execFileSync('ps', ['-o', 'rss=', '-p', String(server.pid)])) / 1024;
}

try {
  await connection.sendRequest('initialize', { capabilities: {} });
  const textDocument = { uri, languageId: 'asm', version: 0, text };
  const before = await missingWaitsAfter('didOpen', { textDocument });
  const line = text.split('\n').findLastIndex((each) => each.trim() === 's_endpgm');
  const [edits, checks, memory]: number[][] = [[], [], []];
  timeCheck();
  for (let round = 1; round <= ROUNDS; round++) {
    while (edits.length < (Number(values.edits) * round) / ROUNDS) {
      edits.push(await timeEdit(edits.length + 1, line, before));
    }
    memory.push(megabytes());
    checks.push(timeCheck());
  }
  const ratio = median(edits) / median(checks);
  const growth = median(memory.slice(ROUNDS / 2)) / median(memory.slice(0, ROUNDS / 2));
  console.log(`${text.split('\n').length - 1} lines, ${edits.length} edits`);
  console.log(`edit to diagnostics: ${median(edits).toFixed(0)} ms`);
  console.log(`gpuc check: ${median(checks).toFixed(0)} ms; ratio ${ratio.toFixed(2)}`);
  console.log(`resident MB: ${memory.map(Math.round).join(' ')}; growth ${growth.toFixed(2)}`);
  process.exitCode = ratio <= TIME_LIMIT && growth <= MEMORY_LIMIT ? 0 : 1;
} finally {
  server.kill();
  rmSync(folder, { recursive: true, force: true });
}
