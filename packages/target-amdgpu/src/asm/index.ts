import { createSourceFile } from '@gpuc/ir';
import type { Format, ReadOptions, SourceFile } from '@gpuc/ir';
import { contentsOf, isCodeObject, readCodeObject } from './binary/code-object.js';
import { isListing, readListing } from './binary/listing.js';
import { CodeModule } from './module.js';
import { needsPreprocessor, preprocessed } from './preprocess.js';
import { blamedOnHostCode, looksLikeAssembly, readSource } from './read.js';
import { asAssembly, isShaderDump, waveFeatureOf } from './shader-dumps.js';

function readAssembly(source: SourceFile, options: ReadOptions): CodeModule {
  const readAgain = (text: string): CodeModule =>
    readAssembly(createSourceFile(source.name, text), options);
  return new CodeModule(readSource(source, options), readAgain);
}

function readSourceFile(source: SourceFile, options: ReadOptions): CodeModule {
  try {
    const text = needsPreprocessor(source, options) ? preprocessed(source, options) : source;
    return readAssembly(text, options);
  } catch (error) {
    throw blamedOnHostCode(error, source);
  }
}

function readShaderDump(dump: SourceFile, options: ReadOptions): CodeModule {
  const program = readSource(asAssembly(dump), options);
  const features = waveFeatureOf(dump);
  if (features !== undefined) program.stated = { ...program.stated, features };
  program.readOnly = 'a listing';
  return new CodeModule(program);
}

/** Listings come first, since they are often saved as `.s` too. */
export const assemblyFormats: readonly Format[] = [
  {
    name: 'objdump',
    extensions: ['.s', '.asm', '.isa'],
    recognises: isListing,
    read: (source, options) => new CodeModule(readListing(source, options)),
  },
  {
    name: 'shader-dump',
    extensions: ['.s', '.asm', '.isa'],
    recognises: isShaderDump,
    read: readShaderDump,
  },
  {
    name: 'asm',
    extensions: ['.s', '.asm', '.inc', '.amdgcn', '.isa'],
    recognises: looksLikeAssembly,
    read: readSourceFile,
  },
  {
    name: 'code-object',
    extensions: ['.co', '.hsaco', '.o'],
    binary: true,
    recognises: isCodeObject,
    contentsOf,
    read: (name, bytes, options) => new CodeModule(readCodeObject(name, bytes, options)),
  },
];
