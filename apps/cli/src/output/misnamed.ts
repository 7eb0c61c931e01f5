import { extname } from 'node:path';
import { wholeFile, type Diagnostic, type OutputForm } from '@gpuc/ir';

const FORMS: Readonly<Record<string, OutputForm | undefined>> = {
  '.co': 'obj',
  '.hsaco': 'obj',
  '.o': 'obj',
  '.obj': 'obj',
  '.s': 'asm',
};
const DESCRIPTIONS: Readonly<Record<string, string | undefined>> = {
  asm: 'assembly',
  llvm: 'LLVM IR',
  mir: 'MIR',
};

/** A warning if the output's name promises a lower form than it gets, for want of `--emit`. */
export function misnamedOutput(output: string, format = '', input: string): Diagnostic[] {
  const promised = FORMS[extname(output).toLowerCase()];
  const description = DESCRIPTIONS[format];
  if (promised === undefined || promised === format || description === undefined) return [];
  const message = `'${output}' gets ${description}; give --emit=${promised} for what its name suggests`;
  return [{ severity: 'warning', rule: 'output', message, location: wholeFile(input) }];
}
