import { GpucError, isGpucError, wholeFile, type ReadOptions, type SourceFile } from '@gpuc/ir';
import { decodeWords } from './binary/words.js';
import { Assembler } from './code/assembler.js';
import { checkOperands, refuseCutStatement } from './code/bad-statements.js';
import type { Program } from './code/program.js';
import { Expander } from './expand/expander.js';
import { Includes } from './expand/includes.js';

const OWN_OPCODE =
  /^(?:[sv]|l?ds|t?buffer|flat|global|scratch|image|tensor|cluster)_|^exp(?:ort)?$/;
const OWN_WORDS =
  /^[ \t]*(?:[\w.$]+:[ \t]*)?(?:(?:[sv]|ds|t?buffer|flat|global|scratch|image)_[a-z]\w*(?![\w:]|[ \t]*=)|\.amd(?:gcn|hsa|gpu|_kernel)|\.hsa_code_object)/im;

/** Registers and directives of x86 and AArch64. */
const HOST_WORDS =
  /%[re](?:[abcd]x|[sd]i|[sb]p)\b|%[xyz]mm\d|^[ \t]*(?:\.intel_syntax|(?:ld|st)p[ \t]+[xq]\d+,)/m;

/** A file of these alone is for any architecture. */
const DEFINITIONS = /^[ \t]*(?:\.(?:macro|if|rept|irp|set)|\w+[ \t]*=)/m;

export function looksLikeAssembly(text: string): boolean {
  return OWN_WORDS.test(text);
}

/** Expands a source file into a flat list of code. */
export function readSource(source: SourceFile, options: ReadOptions): Program {
  const includes = new Includes(
    options.includeDirectories ?? [],
    options.onInclude,
    options.readFile,
  );
  const assembler = new Assembler(source, options, (name, from) => includes.bytesOf(name, from));
  const { program } = assembler;
  program.parser.keepsBadRegisters = () => options.validate === true && program.chip !== undefined;
  try {
    new Expander(source, includes, assembler).run();
    assembler.finish();
  } catch (error) {
    // Another architecture's syntax is a symptom; name the cause.
    if (isGpucError(error) && error.diagnostic.rule === 'syntax' && isForeign(program, true)) {
      throw foreign(error.diagnostic.location);
    }
    throw error;
  }
  if (isForeign(program, false)) {
    const items = program.sections.flatMap((section) => section.items);
    throw foreign(items.find((item) => item.kind === 'instruction')?.location);
  }
  refuseCutStatement(program);
  checkOperands(program);
  decodeWords(program);
  return program;
}

/** The host's assembly needs the include folders of its own build, which is no fault of a kernel's. */
export function blamedOnHostCode(error: unknown, { name, text }: SourceFile): unknown {
  const isMisnamed = isGpucError(error) && error.diagnostic.rule !== 'architecture';
  const isForHost = isMisnamed && HOST_WORDS.test(text) && !looksLikeAssembly(text);
  return isForHost ? foreign(wholeFile(name)) : error;
}

function isForeign({ opcodes, source, frames }: Program, failed: boolean): boolean {
  if (opcodes.some((opcode) => OWN_OPCODE.test(opcode))) return false;
  if (!failed) return opcodes.length > 0;
  return frames.length === 0 && !looksLikeAssembly(source.text) && !DEFINITIONS.test(source.text);
}

function foreign(location: GpucError['diagnostic']['location']): GpucError {
  return new GpucError(
    'architecture',
    'this is not AMDGPU assembly: it has no instruction that gpuc knows',
    location,
  );
}
