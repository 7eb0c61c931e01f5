import { createSourceFile } from '@gpuc/ir';
import type { Format, ReadOptions, SourceFile } from '@gpuc/ir';
import { isCodeObject, readCodeObject } from './binary/code-object.js';
import { isListing, readListing } from './binary/listing.js';
import { CodeModule } from './module.js';
import { looksLikeAssembly, readSource } from './read.js';

function readAssembly(source: SourceFile, options: ReadOptions): CodeModule {
  const readAgain = (text: string): CodeModule =>
    readAssembly(createSourceFile(source.name, text), options);
  return new CodeModule(readSource(source, options), readAgain);
}

/** Listings come first, since they are often saved as `.s` too. */
export const assemblyFormats: readonly Format[] = [
  {
    name: 'objdump',
    extensions: ['.s', '.asm'],
    recognises: isListing,
    read: (source, options) => new CodeModule(readListing(source, options)),
  },
  {
    name: 'asm',
    extensions: ['.s', '.asm', '.inc'],
    recognises: looksLikeAssembly,
    read: readAssembly,
  },
  {
    name: 'code-object',
    extensions: ['.co', '.hsaco', '.o'],
    binary: true,
    recognises: isCodeObject,
    read: (name, bytes, options) => new CodeModule(readCodeObject(name, bytes, options)),
  },
];
