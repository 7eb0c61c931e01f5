import { mkdirSync } from 'node:fs';
import { basename, dirname, join, parse, relative, resolve, sep } from 'node:path';
import { GpucError, wholeFile } from '@gpuc/ir';
import { fileError } from '../failure.js';
import type { Pieces } from './edited-bytes.js';
import { identityOf, type InputFile } from './inputs.js';
import { writeOutput } from './write.js';

const EXTENSIONS: Readonly<Record<string, string>> = { llvm: '.ll', asm: '.s', obj: '.o' };

/** Serves `--out-dir`. Inputs that share a name keep the folders that tell them apart. */
export class OutputFolder {
  private readonly subfolders = new Map<InputFile, string>();
  /** The input that each file belongs to, as its source or its output. */
  private readonly owners = new Map<string, InputFile>();

  constructor(
    private readonly folder: string,
    files: readonly InputFile[],
    private readonly report: string | undefined,
  ) {
    const namesakes = new Map<string, InputFile[]>();
    for (const file of files) {
      this.owners.set(identityOf(file.name), file);
      // Without the extension, which lowering changes, or case, which a file system may ignore.
      const stem = parse(file.name).name.toLowerCase();
      const group = namesakes.get(stem) ?? [];
      group.push(file);
      namesakes.set(stem, group);
    }
    for (const group of namesakes.values()) {
      const folders = group.map((file) => dirname(resolve(file.name)));
      const common = folders.reduce(commonAncestor);
      group.forEach((file, index) => this.subfolders.set(file, relative(common, folders[index])));
    }
  }

  /** `format` is given if the output's differs from the input's. */
  write(file: InputFile, format: string | undefined, data: Pieces): void {
    const name =
      format === undefined
        ? basename(file.name)
        : parse(file.name).name + (EXTENSIONS[format] ?? `.${format}`);
    const path = join(this.folder, this.subfolders.get(file) ?? '', name);
    const identity = identityOf(path);
    const refuse = (whose: string): GpucError =>
      new GpucError(
        'output',
        `its output would overwrite '${path}', ${whose}`,
        wholeFile(file.name),
      );
    const owner = this.owners.get(identity);
    if (owner !== undefined && owner !== file) throw refuse(`which belongs to '${owner.name}'`);
    if (owner !== undefined && format !== undefined) throw refuse('and is not an edit of it');
    if (this.report !== undefined && identityOf(this.report) === identity) {
      throw refuse('which --report names');
    }
    try {
      mkdirSync(dirname(path), { recursive: true });
    } catch (error) {
      throw fileError('write', path, error);
    }
    writeOutput(path, data, file.path);
    this.owners.set(identityOf(path), file);
  }
}

function commonAncestor(a: string, b: string): string {
  let ancestor = a;
  while (relative(ancestor, b).split(sep)[0] === '..') ancestor = dirname(ancestor);
  return ancestor;
}
