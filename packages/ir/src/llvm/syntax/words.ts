import type { GlobalNode } from '../model/global.js';
import type { TypeNode } from '../model/type-table.js';
import type { LlvmConstant } from '../types.js';

/** Opcodes that are spelled alike and checked alike. */
export type Syntax =
  | 'integer-binary'
  | 'float-binary'
  | 'unary'
  | 'cast'
  | 'compare'
  | 'call'
  | 'call-prefix'
  | 'pad'
  /** Has a syntax of its own. */
  | 'own';

/** Any word without a role is taken for an attribute, so that new attributes need no table. */
export type Role = 'none' | 'opcode' | 'type' | 'constant' | 'flag' | 'ordering' | 'structure';

/** A spelling, with what has been learnt of it: a keyword, a number, `@name` or `<4 x i8>`. */
export interface Word {
  readonly text: string;
  readonly role: Role;
  readonly syntax: Syntax | undefined;
  readonly isTerminator: boolean;
  /** -1 until an instruction has used the word as its opcode. */
  opcodeId: number;
  /** The type that the word alone spells, once one has been read. */
  type: TypeNode | undefined;
  /** The constant that it last spelled. */
  constant: LlvmConstant | undefined;
  global: GlobalNode | undefined;
}

const TERMINATORS =
  'ret br switch indirectbr invoke callbr resume catchswitch catchret cleanupret unreachable';

const OPCODES: Readonly<Record<Syntax, string>> = {
  'integer-binary': 'add sub mul udiv sdiv urem srem shl lshr ashr and or xor',
  'float-binary': 'fadd fsub fmul fdiv frem',
  unary: 'fneg freeze',
  cast:
    'trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint ptrtoaddr inttoptr ' +
    'bitcast addrspacecast',
  compare: 'icmp fcmp',
  call: 'call invoke callbr',
  'call-prefix': 'tail musttail notail',
  pad: 'catchpad cleanuppad',
  own:
    'ret br switch indirectbr resume catchswitch catchret cleanupret unreachable phi select ' +
    'extractelement insertelement shufflevector extractvalue insertvalue alloca load store ' +
    'fence cmpxchg atomicrmw getelementptr va_arg landingpad',
};

const ROLES: Readonly<Partial<Record<Role, string>>> = {
  type:
    'void half bfloat float double x86_fp80 fp128 ppc_fp128 label metadata token ptr x86_mmx ' +
    'x86_amx target',
  constant:
    'true false null none undef poison zeroinitializer splat c asm blockaddress ' +
    'dso_local_equivalent no_cfi ptrauth',
  flag:
    'nuw nsw exact disjoint nneg samesign inbounds nusw fast nnan ninf nsz arcp contract afn ' +
    'reassoc volatile atomic weak',
  ordering: 'unordered monotonic acquire release acq_rel seq_cst',
  structure:
    'define declare attributes source_filename module uselistorder uselistorder_bb to global ' +
    'constant alias ifunc prefix prologue personality',
};

/** Adds a character to a spelling's hash. */
export function mix(hash: number, code: number): number {
  return (Math.imul(hash, 33) + code) | 0;
}

interface Entry {
  readonly word: Word;
  readonly codes: Uint8Array;
  readonly next: Entry | undefined;
}

/** Looks each distinct spelling of a module up once. The scanner hashes it as it passes. */
export class WordTable {
  /** Chains of the spellings that share a hash. */
  private readonly entries = new Map<number, Entry>();
  private readonly keywords = new Map<string, Word>();

  constructor() {
    const terminators = new Set(TERMINATORS.split(' '));
    for (const [syntax, list] of Object.entries(OPCODES)) {
      for (const text of list.split(' ')) {
        this.keywords.set(
          text,
          createWord(text, 'opcode', syntax as Syntax, terminators.has(text)),
        );
      }
    }
    for (const [role, list] of Object.entries(ROLES)) {
      for (const text of list.split(' ')) this.keywords.set(text, createWord(text, role as Role));
    }
  }

  find(codes: Uint8Array, start: number, end: number, hash: number): Word {
    // Keys of 30 bits are small integers to the engine.
    const key = hash & 0x3fffffff;
    const first = this.entries.get(key);
    for (let entry = first; entry !== undefined; entry = entry.next) {
      const known = entry.codes;
      if (known.length !== end - start) continue;
      let at = 0;
      while (at < known.length && known[at] === codes[start + at]) at++;
      if (at === known.length) return entry.word;
    }
    return this.add(Buffer.from(codes.subarray(start, end)), key, first);
  }

  private add(codes: Buffer, key: number, next: Entry | undefined): Word {
    const text = codes.toString('latin1');
    const word = this.keywords.get(text) ?? createWord(text, roleByShape(text));
    this.entries.set(key, { word, codes, next });
    return word;
  }
}

export function createWord(text: string, role: Role, syntax?: Syntax, isTerminator = false): Word {
  return {
    text,
    role,
    syntax,
    isTerminator,
    opcodeId: -1,
    type: undefined,
    constant: undefined,
    global: undefined,
  };
}

function roleByShape(text: string): Role {
  if (/^i\d+$/.test(text)) return 'type';
  return /^[us]0x[\dA-Fa-f]+$/.test(text) ? 'constant' : 'none';
}
