import type { ReadOptions } from '@gpuc/ir';
import { findLlvmTool } from './find-tool.js';
import { runLlvmToolSync } from './run-tool.js';

export interface DisassemblyRequest {
  /** An ELF object. */
  readonly object: Uint8Array;
  readonly file: string;
  readonly chip: string;
  readonly wave64: boolean;
  /** Completes "... needs LLVM's llvm-objdump". */
  readonly purpose: string;
  readonly flags: readonly string[];
}

/** One line of a listing that holds an instruction, or words that are none. */
export interface ListedInstruction {
  readonly text: string;
  /** Where `text` starts in its line. */
  readonly column: number;
  readonly address: number;
  readonly size: number;
  /** Its first word. */
  readonly word: number;
}

const ENCODING = /\/\/ ([\dA-F]{8,16}):((?: [\dA-F]{2,8}\b)*)/i;

export function disassemble(request: DisassemblyRequest, options: ReadOptions): string {
  const { object, file, chip, wave64, purpose, flags } = request;
  const tool = findLlvmTool('llvm-objdump', purpose, options);
  // LLVM has dropped these two chips, whose encodings are gfx942's.
  const args = ['-d', `--mcpu=${chip.replace(/^gfx94[01]$/, 'gfx942')}`, ...flags];
  if (wave64) args.push('--mattr=+wavefrontsize64');
  return runLlvmToolSync(tool, { args: [...args, '-'], input: object, file }).stdout.toString();
}

export function parseListedInstruction(line: string): ListedInstruction | undefined {
  const match = ENCODING.exec(line);
  if (match === null) return undefined;
  const code = line.slice(0, match.index);
  const text = code.trim();
  const size = match[2].replaceAll(' ', '').length / 2;
  const [address, word] = [parseInt(match[1], 16), parseInt(match[2], 16)];
  return { text, column: code.indexOf(text), address, size, word };
}

/** Whether the disassembler gave up on these words, or on one of their operands. */
export function isUndecoded(text: string): boolean {
  return text === '' || text.startsWith('.') || text.startsWith('<') || text.includes('/*');
}
