import { readableExtensions } from '@gpuc/ir';
import type { Project } from '../config/project.js';
import type { ConfiguredFile } from '../config/settings.js';
import { picksOf } from '../files/containers.js';
import { findAllFiles, inputFileOf, requireFiles, STDIN_NAME } from '../files/inputs.js';
import { surveyed } from './shares.js';

/** The files and containers that the operands name or hold, less those that a configuration ignores. */
export async function filesToCheck(
  operands: readonly string[],
  project: Project,
  mcpu: string | undefined,
): Promise<{ files: ConfiguredFile[]; ignored: number; notEntered: string[] }> {
  // A configuration's plugins may read more kinds of file.
  await project.withSettings(operands.map(inputFileOf));
  const registry = await project.registry();
  const extensions = readableExtensions(registry);
  const { files: all, notEntered } = findAllFiles(operands, extensions);
  const found = requireFiles(await surveyed(all, registry, picksOf(mcpu)), operands, extensions);
  const files: ConfiguredFile[] = [];
  for (const file of await project.withSettings(found)) {
    const isIgnored = file.name !== STDIN_NAME && (await project.isIgnored(file.name));
    if (!isIgnored) files.push(file);
  }
  return { files, ignored: found.length - files.length, notEntered };
}
