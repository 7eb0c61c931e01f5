import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import type { PipelineRequest } from '@gpuc/ir';

export interface RunLine {
  readonly request: Omit<PipelineRequest, 'plugins' | 'input'>;
  readonly quiet: boolean;
}

const FLAGS = {
  passes: { type: 'string' },
  mtriple: { type: 'string' },
  mcpu: { type: 'string' },
  mattr: { type: 'string' },
  emit: { type: 'string' },
  include: { type: 'string', short: 'I', multiple: true },
  defsym: { type: 'string', multiple: true },
  'disable-output': { type: 'boolean' },
  'verify-each': { type: 'boolean' },
  remarks: { type: 'boolean' },
  stats: { type: 'boolean' },
  quiet: { type: 'boolean' },
} as const;

/** The commands in a file's `; RUN:`, `# RUN:` and `// RUN:` comments. */
export function findRunLines(text: string): string[] {
  return [...text.matchAll(/^[ \t]*(?:[;#]+|\/\/)[ \t]*RUN:(.*)$/gm)].map(([, rest]) =>
    rest.trim(),
  );
}

/** Reads the flags of `gpuc run`. Include folders are relative to `folder`. */
export function parseRunLine(command: string, folder: string): RunLine {
  const { values } = parseArgs({ args: splitWords(command), options: FLAGS });
  const { passes = '', emit, remarks = false, stats = false, quiet = false } = values;
  if (emit !== undefined && emit !== 'mir' && emit !== 'asm') {
    throw new Error(`a file test compares text, so --emit takes mir or asm, not '${emit}'`);
  }
  const request: RunLine['request'] = {
    passes,
    target: { triple: values.mtriple, cpu: values.mcpu, features: values.mattr },
    emit: values['disable-output'] ? 'none' : emit,
    includeDirectories: values.include?.map((path) => resolve(folder, path)),
    symbols: Object.fromEntries(values.defsym?.map(parseDefinition) ?? []),
    verifyEach: values['verify-each'],
    wants: { remarks, statistics: stats },
  };
  return { request, quiet };
}

/** Quotes group words as in a shell. Nothing else is special, so `<` and `;` need none. */
function splitWords(command: string): string[] {
  const words = command.match(/(?:'[^']*'|"[^"]*"|\S)+/g) ?? [];
  return words.map((word) => word.replace(/'([^']*)'|"([^"]*)"/g, '$1$2'));
}

function parseDefinition(definition: string): [string, string] {
  const equals = definition.indexOf('=');
  if (equals < 1) throw new Error(`--defsym takes NAME=VALUE, not '${definition}'`);
  return [definition.slice(0, equals), definition.slice(equals + 1)];
}
