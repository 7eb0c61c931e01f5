import {
  specialRegister,
  type MemoryOperand,
  type ProgramFunction,
  type Statement,
} from './program.js';

interface RawBlock {
  readonly number: number;
  readonly statements: Statement[];
  stated?: number[];
}

/** Gives the scopes of a metadata list, each as `domain/scope`. */
type ScopeLookup = (list: string | undefined) => string[];

const INSTRUCTION = /^(?:([^:]*?) = )?(?:[a-z][\w-]* )*([A-Z]\w*)(.*)$/;
/** These become no machine code. A bundle's members are listed after its head. */
const NO_CODE =
  /^(?:bundle|kill|implicit_def|dbg_\w+|cfi_instruction|atomic_fence|wave_barrier|sched_\w+|iglp_opt|si_masked_unreachable|fake_use)$/;
const ENDS_PATH = /^(?:s_branch|s_endpgm.*|s_setpc.*|si_return.*|si_tcreturn.*)$/;
const NAMED_IMPLICITLY = /^(?:vcc|exec|scc|m0)/;

/** Reads MIR with allocated registers. */
export function readMir(text: string): ProgramFunction[] {
  const scopesOf = scopeLookup(text);
  const functions: ProgramFunction[] = [];
  let linesBefore = 0;
  for (const document of text.split(/^(?=---)/m)) {
    const lines = document.split('\n');
    const body = lines.findIndex((line) => line.startsWith('body:')) + 1;
    if (body > 0) {
      functions.push({
        name: /^name:\s*(\S+)/m.exec(document)?.[1] ?? '',
        format: 'mir',
        callable: !/isEntryFunction:\s*true/.test(document),
        blocks: link(readBlocks(lines.slice(body), linesBefore + body + 1, scopesOf)),
      });
    }
    linesBefore += lines.length - 1;
  }
  return functions;
}

function scopeLookup(text: string): ScopeLookup {
  const nodes = new Map<string, string[]>();
  for (const [, name, members] of text.matchAll(/(!\d+) = (?:distinct )?!\{(.*)\}/g)) {
    nodes.set(name, members.split(', '));
  }
  return (list = '') => (nodes.get(list) ?? []).map((node) => `${nodes.get(node)?.[1]}/${node}`);
}

function readBlocks(lines: readonly string[], firstLine: number, scopes: ScopeLookup): RawBlock[] {
  const blocks: RawBlock[] = [];
  lines.forEach((raw, index) => {
    const code = raw.trim();
    const header = /^bb\.(\d+)/.exec(code);
    if (header) blocks.push({ number: Number(header[1]), statements: [] });
    const block = blocks.at(-1);
    if (header || block === undefined || /^(?:$|[;#}]|liveins:|\.\.\.)/.test(code)) return;
    if (code.startsWith('successors:')) {
      block.stated = blocksNamedIn(code);
      return;
    }
    const statement = readStatement(code, firstLine + index, scopes);
    if (!NO_CODE.test(statement.opcode)) block.statements.push(statement);
  });
  return blocks;
}

function blocksNamedIn(text: string): number[] {
  return [...text.matchAll(/%bb\.(\d+)/g)].map(([, number]) => Number(number));
}

/** Splits blocks after each branch, so that what follows one is only on its untaken side. */
function link(raw: readonly RawBlock[]): ProgramFunction['blocks'] {
  const indices = new Map(raw.map(({ number }, index) => [number, index]));
  const indexOf = (number: number): number => {
    const index = indices.get(number);
    if (index === undefined) throw new Error(`can't follow the branch to bb.${number}`);
    return index;
  };
  const blocks = raw.map(() => ({ statements: [] as Statement[], successors: [] as number[] }));
  raw.forEach(({ statements, stated }, index) => {
    let piece = blocks[index];
    for (const statement of statements) {
      piece.statements.push(statement);
      const targets = /^s_c?branch/.test(statement.opcode) ? blocksNamedIn(statement.operands) : [];
      if (statement.opcode === 's_setpc_b64') targets.push(...(stated ?? []));
      piece.successors.push(...targets.map(indexOf));
      if (ENDS_PATH.test(statement.opcode)) return;
      if (targets.length === 0) continue;
      piece.successors.push(blocks.length);
      blocks.push((piece = { statements: [], successors: [] }));
    }
    const next = raw.at(index + 1);
    if (next && (stated?.includes(next.number) ?? true)) piece.successors.push(index + 1);
  });
  return blocks;
}

function readStatement(code: string, line: number, scopes: ScopeLookup): Statement {
  const [head, memory = ''] = code.split(' :: ');
  const match = INSTRUCTION.exec(head);
  if (match === null) throw new Error(`can't read line ${line}: ${code}`);
  const [, results = '', name, operands] = match;
  const opcode = name.toLowerCase();
  const all = operands.split(',').map((operand) => operand.trim());
  const explicit = all.filter((operand) => !/^(?:implicit|debug-|pcsections|mmra)/.test(operand));
  const reads: string[] = [];
  const writes = registersIn(results);
  // A 16-bit load names the register's other half as its last operand, but does not read it.
  const keepsHalf = /_d16/.test(opcode) && !/_t16|format/.test(opcode) && writes.length > 0;
  const tied = keepsHalf && registersIn(explicit.at(-1) ?? '')[0] === writes[0];
  for (const operand of tied ? explicit.slice(0, -1) : explicit) {
    if (/^(?:\S+ )*def /.test(operand)) writes.push(...registersIn(operand));
    else if (!operand.includes('undef ')) reads.push(...registersIn(operand));
  }
  // Other implicit operands only tell the compiler what is live.
  for (const operand of all.filter((text) => text.startsWith('implicit'))) {
    const real = registersIn(operand).filter(
      (register) => NAMED_IMPLICITLY.test(register) || opcode.includes('movrel'),
    );
    (operand.startsWith('implicit-def') ? writes : reads).push(...real);
  }
  const lastNumber = explicit.findLast((operand) => /^-?\d+$/.test(operand));
  return {
    line,
    opcode,
    operands: explicit.join(', '),
    reads,
    writes,
    gds: /^ds_(?!swizzle|b?permute|gws|ordered)/.test(opcode) && Number(lastNumber ?? 0) !== 0,
    dma: /^(?:buffer|global|scratch)_load_(?:.*_)?lds/.test(opcode) && !opcode.includes('async'),
    memory: memoryOperandsIn(memory, scopes),
    transfer: transferOf(opcode),
  };
}

function transferOf(opcode: string): Statement['transfer'] {
  if (/^(?:si_call|s_swappc)/.test(opcode)) return 'call';
  return /^(?:si_return|s_setpc_b64_return)/.test(opcode) ? 'return' : undefined;
}

function memoryOperandsIn(text: string, scopesOf: ScopeLookup): MemoryOperand[] {
  if (text === '') return [];
  return text.split(/\), \((?=[a-z"])/).map((operand) => ({
    addressSpace: Number(/addrspace (\d+)/.exec(operand)?.[1] ?? 0),
    scopes: scopesOf(/!alias\.scope (!\d+)/.exec(operand)?.[1]),
    apartFrom: scopesOf(/!noalias (!\d+)/.exec(operand)?.[1]),
  }));
}

function registersIn(text: string): string[] {
  return [...text.matchAll(/\$(\w+)/g)].flatMap(([, name]) => {
    const dwords = [...name.matchAll(/([vsa])gpr(\d+)|ttmp\d+/g)];
    if (dwords.length === 0) return name.includes('null') ? [] : specialRegister(name);
    return dwords.map(([whole, file = '', number]) => (file === '' ? whole : file + number));
  });
}
