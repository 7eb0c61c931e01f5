import type { RuleExample } from '@gpuc/ir';

/** In `code`, a line that starts with `+` is in the mended program alone. */
export function example(cpu: string, ...code: string[]): RuleExample {
  const text = `${code.join('\n')}\n`;
  const faulty = text.replace(/^\+.*\n/gm, '');
  return { extension: '.s', cpu, faulty, mended: text.replace(/^\+/gm, '') };
}
