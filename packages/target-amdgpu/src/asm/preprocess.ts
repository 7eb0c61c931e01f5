// `.S` files, which go through the user's C preprocessor as they do in a build.
import { dirname } from 'node:path';
import { createSourceFile, GpucError, wholeFile } from '@gpuc/ir';
import type { ReadOptions, SourceFile } from '@gpuc/ir';
import { findChip } from '../isa/chips.js';
import { childProcess } from '../llvm/child-process.js';
import { programsNamed } from '../llvm/find-tool.js';
import { DebugLines } from './expand/debug-lines.js';
import { SourceLines } from './source-lines.js';

const DIRECTIVE = /^[ \t]*#[ \t]*(?:include|define|if|ifdef|ifndef|error)\b/m;
/** The names that a compiler gives to its own definitions. */
const BUILT_IN = /^<.*>$/;
/** As clang and GCC write it. The source lines that they quote are indented. */
const PLACED_ERROR = /^(\S.*?):(\d+):(?:(\d+):)? (?:fatal )?error: (.*)/gm;
const MAX_SHOWN = 20;
const MAX_OUTPUT = 500 * 2 ** 20;

/** Without a directive or a `-D`, the preprocessor has nothing to do, and the file stays editable. */
export function needsPreprocessor(
  { name, text }: SourceFile,
  { defines = [] }: ReadOptions,
): boolean {
  return name.endsWith('.S') && (defines.length > 0 || DIRECTIVE.test(text));
}

/** The result keeps the preprocessor's line markers, which give each finding its own file and line. */
export function preprocessed(source: SourceFile, options: ReadOptions): SourceFile {
  const { name, text } = source;
  const [program, ...own] = preprocessorFor(source, options);
  const args = [
    ...own,
    ...['-E', '-x', 'assembler-with-cpp', '-iquote', dirname(name)],
    ...(options.includeDirectories ?? []).flatMap((folder) => ['-I', folder]),
    ...(options.defines ?? []).flatMap((macro) => ['-D', macro]),
    '-',
  ];
  options.onCommand?.([program, ...args]);
  const input = `#line 1 ${JSON.stringify(name)}\n${text}`;
  const run = childProcess().spawnSync(program, args, {
    input,
    encoding: 'utf8',
    maxBuffer: MAX_OUTPUT,
  });
  if (run.status !== 0) throw failureOf(program, run.error?.message ?? run.stderr, source);
  const output = createSourceFile(name, run.stdout);
  const lines = new DebugLines(output, new SourceLines(source));
  for (const file of lines.markedFiles) {
    if (file !== name && !BUILT_IN.test(file)) options.onInclude?.(file);
  }
  return {
    ...output,
    isDerived: true,
    positionAt: (offset) => lines.markedAt(offset) ?? output.positionAt(offset),
  };
}

/** It stands at the preprocessor's first error, if that has a place, and the others are its notes. */
function failureOf(program: string, log: string, source: SourceFile): GpucError {
  const failed = `the C preprocessor, ${program}, failed`;
  const lines = new SourceLines(source);
  const errors = [...log.matchAll(PLACED_ERROR)]
    .filter(([, file]) => !BUILT_IN.test(file))
    .slice(0, MAX_SHOWN)
    .map(([, file, line, column = '0', message]) => ({
      message,
      location: lines.positionOf({ file, line: Number(line), column: Number(column) }),
    }));
  const first = errors.shift();
  if (first) return new GpucError('input', `${failed}: ${first.message}`, first.location, errors);
  const reason = log.split('\n', MAX_SHOWN).join('\n').trim();
  return new GpucError('input', failed, wholeFile(source.name), [{ message: reason }]);
}

/** A program with its first arguments. It gets the target's macros in place of the host's. */
function preprocessorFor({ name, text }: SourceFile, options: ReadOptions): string[] {
  const stated = /^[ \t]*\.amdgcn_target[ \t]+"[^"\n]*?(gfx[\w-]+)/m.exec(text)?.[1];
  const chip = findChip(stated ?? options.target?.cpu?.split(':')[0] ?? '');
  const chosen = process.env.CPP?.split(' ').filter(Boolean) ?? [];
  const clang = chosen.length === 0 ? programsNamed('clang', options).at(0) : undefined;
  if (clang !== undefined) {
    return [
      clang,
      '--target=amdgcn-amd-amdhsa',
      '-nogpulib',
      ...(chip ? [`-mcpu=${chip.name}`] : []),
    ];
  }
  const program = chosen.length > 0 ? chosen : programsNamed('cpp', {}).slice(0, 1);
  if (program.length === 0) {
    const message = 'this file needs a C preprocessor, and there is no clang or cpp on PATH';
    throw new GpucError('input', message, wholeFile(name), [{ message: 'CPP can name another' }]);
  }
  const targets = chip ? [chip.name.replaceAll('-', '_'), `GFX${chip.generation}`] : [];
  return [
    ...program,
    '-undef',
    ...['AMDGCN', 'AMDGPU', ...targets].map((macro) => `-D__${macro}__`),
  ];
}
