import { dirname } from 'node:path';
import type { ReadOptions } from '@gpuc/ir';
import { parseTargetId } from '../isa/chips.js';
import { valueOfFlag, VERSION_FLAG } from './llc-flags.js';
import { targetArguments, tripleFor, type ToolTarget } from './target-flags.js';
import type { ToolRunner } from '../llvm/tool-runner.js';

export interface Assembly {
  readonly text: string;
  /** The user's file. Its folder is searched for includes. */
  readonly file: string;
  readonly target: ToolTarget;
}

export async function assemble(
  runner: ToolRunner,
  { text, file, target }: Assembly,
  { includeDirectories = [], symbols = {}, llcFlags = [] }: ReadOptions = {},
): Promise<Uint8Array> {
  const version = valueOfFlag(llcFlags, VERSION_FLAG);
  const features = [...target.addedFeatures, ...target.statedFeatures, ...featuresShownIn(text)];
  const args = [
    `-triple=${tripleFor(runner.find('llvm-mc'), target)}`,
    ...targetArguments(target, [...new Set(features)]),
    '-filetype=obj',
    ...(version === undefined ? [] : [`-${VERSION_FLAG}=${version}`]),
    ...(/\.inc(?:lude|bin)\b/i.test(text) ? [dirname(file), ...includeDirectories] : []).flatMap(
      (folder) => ['-I', folder],
    ),
    ...Object.entries(symbols).map(([name, value]) => `--defsym=${name}=${value}`),
  ];
  return (await runner.run('llvm-mc', args, text, file)).stdout;
}

/** llvm-mc checks these directives against its flags rather than obey them. */
function featuresShownIn(text: string): string[] {
  const id = /^\s*\.amdgcn_target\s+"[^"]*?(gfx[^"]*)"/m.exec(text)?.[1] ?? '';
  const wave64 = /^\s*\.amdhsa_wavefront_size32\s+0\b/m.test(text);
  return [...parseTargetId(id).features, ...(wave64 ? ['+wavefrontsize64'] : [])];
}
