import { specialRegister, type ProgramFunction, type Statement } from './program.js';

interface RawBlock {
  readonly label: string | undefined;
  readonly statements: Statement[];
  target?: string;
  fallsThrough: boolean;
}

const REGISTER =
  /\b(?:(v|s|a|ttmp)(?:(\d+)\b|\[(\d+)(?::(\d+))?\])|(vcc|exec)(_lo|_hi)?\b|m0\b)(?![:(])/g;
const MEMORY = /^(?:t?buffer|global|flat|scratch|image|s_buffer|s_scratch|s_atomic|s_store)_/;
const NO_RESULT =
  /^(?:exp|export|s_(?:cmp|bitcmp|cbranch|branch|setpc|set_pc|setreg|wait|barrier|prefetch|dcache).*)$/;

/** Reads assembly as compilers write it: no macros, no symbolic registers. */
export function readAssembly(text: string): ProgramFunction[] {
  const declared = (pattern: RegExp): Set<string> =>
    new Set([...text.matchAll(pattern)].map(([, name]) => name));
  const starts = declared(/^\s*\.type\s+([^\s,]+)\s*,\s*@function/gm);
  const kernels = declared(/^\s*\.amdhsa_kernel\s+(\S+)/gm);
  const functions = [{ name: '', blocks: [newBlock()] }];
  let inMetadata = false;
  text.split('\n').forEach((raw, index) => {
    const code = raw.replace(/;.*|\/\/.*/, '').trim();
    if (/^\.(end_)?amdgpu_(pal_)?metadata/.test(code)) inMetadata = !code.startsWith('.end');
    if (inMetadata) return;
    const label = /^([\w.$]+):$/.exec(code)?.[1];
    if (label !== undefined && starts.has(label)) functions.push({ name: label, blocks: [] });
    const { blocks } = functions[functions.length - 1];
    if (label !== undefined) blocks.push(newBlock(label));
    else if (/^[a-z]\w*(?:$|\s+(?!=))/.test(code)) addStatement(blocks, code, index + 1);
  });
  return functions.map(({ name, blocks }) => link(name, blocks, kernels.has(name)));
}

function newBlock(label?: string): RawBlock {
  return { label, statements: [], fallsThrough: true };
}

function addStatement(blocks: RawBlock[], code: string, line: number): void {
  const block = blocks[blocks.length - 1];
  const statement = readStatement(code, line);
  const { opcode, operands } = statement;
  if (/^s_set_?pc/.test(opcode)) {
    // A long branch has just added the distance to its target.
    block.target = /\((\.L\w+)-\.Lpost_getpc/.exec(block.statements.at(-1)?.operands ?? '')?.[1];
    const returns = block.target === undefined && operands === 's[30:31]';
    block.statements.push(returns ? { ...statement, transfer: 'return' } : statement);
  } else {
    block.statements.push(statement);
    if (/^s_c?branch/.test(opcode)) block.target = operands;
    else if (!opcode.startsWith('s_endpgm')) return;
  }
  block.fallsThrough = opcode.startsWith('s_cbranch');
  blocks.push(newBlock());
}

function link(name: string, raw: readonly RawBlock[], kernel: boolean): ProgramFunction {
  const indices = new Map(raw.map(({ label }, index) => [label, index]));
  const blocks = raw.map(({ statements, target, fallsThrough }, index) => {
    const successors = fallsThrough && index + 1 < raw.length ? [index + 1] : [];
    if (target === undefined) return { statements, successors };
    const taken = indices.get(target);
    if (taken === undefined) throw new Error(`can't follow the branch to '${target}'`);
    return { statements, successors: [...successors, taken] };
  });
  const returns = raw.some(({ statements }) => statements.at(-1)?.transfer === 'return');
  return { name, format: 'asm', callable: returns && !kernel, blocks };
}

function readStatement(code: string, line: number): Statement {
  const [opcode] = code.split(/\s/, 1);
  const operands = code.slice(opcode.length).trim();
  const dma = MEMORY.test(opcode) && (/_load_lds_/.test(opcode) || /\slds\b/.test(operands));
  const reads: string[] = [];
  const writes: string[] = [];
  // The halves of a dual-issue instruction each have their own result.
  for (const half of operands.split(/::\s*\w+/)) {
    const [first, ...rest] = half.split(',');
    const hasResult = !dma && writesFirstOperand(opcode, operands);
    (hasResult ? writes : reads).push(...registersIn(first));
    if (/^(buffer|image|s)_.*atomic/.test(opcode)) reads.push(...registersIn(first));
    if (/^v_(swap|.*_co_|div_scale|mad_[iu]64)/.test(opcode)) writes.push(...registersIn(rest[0]));
    reads.push(...registersIn(rest.join()));
  }
  if (/^(s_cbranch_vcc|v_div_fmas)/.test(opcode) || code.includes('v_dual_cndmask')) {
    reads.push('vcc_lo');
  }
  if (/saveexec|wrexec|^v_cmpx/.test(opcode)) writes.push('exec_lo');
  const transfer = /^s_(swap_?pc|call)/.test(opcode) ? 'call' : undefined;
  const gds = /\bgds\b/.test(operands);
  return { line, opcode, operands, reads, writes, gds, dma, memory: [], transfer };
}

function writesFirstOperand(opcode: string, operands: string): boolean {
  if (opcode.startsWith('ds_')) {
    return /read|load|_rtn|swizzle|permute|append|consume|ordered_count/.test(opcode);
  }
  if (!MEMORY.test(opcode)) return !NO_RESULT.test(opcode);
  if (opcode.includes('atomic')) return /\b(glc|sc0|TH_ATOMIC_\w*(RETURN|RT))\b/.test(operands);
  return !/store|prefetch/.test(opcode);
}

function registersIn(text: string): string[] {
  return [...text.matchAll(REGISTER)].flatMap((match) => {
    const [whole, file = '', single, low = single, high = low] = match;
    if (file === '') return specialRegister(whole);
    const first = Number(low);
    return Array.from({ length: Number(high) - first + 1 }, (_, at) => `${file}${first + at}`);
  });
}
