import { SpanInterner } from '../../source/interner.js';
import type { TypeNode } from '../model/type-table.js';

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

export interface Word {
  readonly text: string;
  readonly role: Role;
  readonly syntax: Syntax | undefined;
  readonly isTerminator: boolean;
  /** -1 until an instruction has used the word as its opcode. */
  opcodeId: number;
  /** The type that the word alone spells, once one has been read. */
  type: TypeNode | undefined;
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

/** Looks each distinct word of a module up once. */
export class WordTable {
  private readonly interner = new SpanInterner();
  private readonly words: Word[] = [];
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

  at(text: string, start: number, end: number): Word {
    const id = this.interner.intern(text, start, end);
    if (id === this.words.length) {
      const spelling = this.interner.strings[id];
      this.words.push(this.keywords.get(spelling) ?? createWord(spelling, roleByShape(spelling)));
    }
    return this.words[id];
  }
}

export function createWord(text: string, role: Role, syntax?: Syntax, isTerminator = false): Word {
  return { text, role, syntax, isTerminator, opcodeId: -1, type: undefined };
}

function roleByShape(text: string): Role {
  if (/^i\d+$/.test(text)) return 'type';
  return /^[us]0x[\dA-Fa-f]+$/.test(text) ? 'constant' : 'none';
}
