import { strictEqual } from 'node:assert';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { decodeText, runPipeline, type Plugin, type PluginSource } from '@gpuc/ir';
import { findRunLines, parseRunLine } from './run-line.js';
import { transcriptOf } from './transcript.js';

export interface FileTestOptions {
  /** The passes, targets and formats that the tests' commands may use. */
  readonly plugins: readonly (Plugin | PluginSource)[];
  /** Writes the expected results in place of comparing. By default, set by `GPUC_UPDATE=1`. */
  readonly update?: boolean;
}

export interface FileTest {
  /** The input's path below the folder. */
  readonly name: string;
  /** Rejects if the result differs from the expected one. */
  readonly run: () => Promise<void>;
}

const EXPECTED = '.expected';
const HINT = 'run the tests with GPUC_UPDATE=1 and review the change';

/**
 * One test for each file below `folder` that has `RUN:` comments. Its expected result is the file
 * of the same name plus `.expected`. Works with any test framework:
 *
 *     for (const { name, run } of fileTests(new URL('cases', import.meta.url), { plugins }))
 *       test(name, run);
 */
export function fileTests(folder: string | URL, options: FileTestOptions): FileTest[] {
  const root = typeof folder === 'string' ? folder : fileURLToPath(folder);
  const files = readdirSync(root, { recursive: true, encoding: 'utf8' })
    .filter((name) => statSync(join(root, name)).isFile())
    .sort();
  const expected = files.filter((name) => name.endsWith(EXPECTED));
  // An expected result counts too, so that a test can't vanish with its input or its command.
  const inputs = new Set([
    ...files.filter((name) => !name.endsWith(EXPECTED) && commandsIn(join(root, name)).length > 0),
    ...expected.map((name) => name.slice(0, -EXPECTED.length)),
  ]);
  if (inputs.size === 0) throw new Error(`no file in ${root} has a 'RUN:' comment`);
  return [...inputs].map((name) => ({
    name: name.replaceAll(sep, '/'),
    run: () => runFileTest(join(root, name), options),
  }));
}

function commandsIn(path: string): string[] {
  return existsSync(path) ? findRunLines(decodeText(readFileSync(path))?.text ?? '') : [];
}

async function runFileTest(path: string, options: FileTestOptions): Promise<void> {
  const { plugins, update = process.env.GPUC_UPDATE === '1' } = options;
  const commands = commandsIn(path);
  if (commands.length === 0) {
    throw new Error(`${path} is missing or has no 'RUN:' comment, but has an expected result`);
  }
  const folder = dirname(path);
  const input = { name: path, content: readFileSync(path) };
  const sections: string[] = [];
  for (const command of commands) {
    const run = parseRunLine(command, folder);
    const result = await runPipeline({ ...run.request, plugins, input });
    const transcript = transcriptOf(result, run, decodeText(input.content)?.text);
    sections.push(`=== RUN: ${command}\n${transcript}`.replaceAll(folder + sep, ''));
  }

  const actual = sections.join('\n');
  const expectedPath = path + EXPECTED;
  if (update) return writeFileSync(expectedPath, actual);
  if (!existsSync(expectedPath)) throw new Error(`${expectedPath} is missing; ${HINT}`);
  try {
    strictEqual(actual, readFileSync(expectedPath, 'utf8'));
  } catch (error) {
    // The assertion's own message holds the difference, so it is kept.
    if (error instanceof Error) error.message += `\nIf ${expectedPath} is out of date, ${HINT}.`;
    throw error;
  }
}
