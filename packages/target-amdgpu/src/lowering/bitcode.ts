import { createSourceFile, llvmFormat, type BinaryFormat, type Format } from '@gpuc/ir';
import { findLlvmTool } from '../llvm/find-tool.js';
import { runLlvmToolSync } from '../llvm/run-tool.js';

/** Plain bitcode, and bitcode in a wrapper. */
const MAGIC_NUMBERS = [
  [0x42, 0x43, 0xc0, 0xde],
  [0xde, 0xc0, 0x17, 0x0b],
];

const bitcode: BinaryFormat = {
  name: 'bitcode',
  extensions: ['.bc'],
  binary: true,
  recognises: (bytes) => MAGIC_NUMBERS.some((magic) => magic.every((b, at) => bytes[at] === b)),
  read(name, bytes, options) {
    const tool = findLlvmTool('llvm-dis', `reading the bitcode in '${name}'`, options);
    const { stdout } = runLlvmToolSync(tool, { args: ['-', '-o', '-'], input: bytes, file: name });
    return llvmFormat.read(createSourceFile(name, stdout.toString()), options);
  },
};

export const bitcodeFormats: readonly Format[] = [bitcode];
