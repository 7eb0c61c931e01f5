import { excerpt, NAME, SyntaxFault, unquote } from './scan.js';
import type { MirOperand, MirOperandKind } from './types.js';

const NO_FLAGS: readonly string[] = [];

/** The words after a `%` that make it something other than a virtual register. */
export const NOT_A_REGISTER = String.raw`(?:bb|subreg|ir|ir-block|stack|fixed-stack|const|jump-table)\.`;

const FLAG =
  'implicit-def|implicit|def|dead|killed|undef|internal|early-clobber|debug-use|renamable';
const REGISTER = new RegExp(
  String.raw`^((?:(?:${FLAG})\s+)*)(?:\$(\w+)|%(?!${NOT_A_REGISTER})([-\w$]+)|_)` +
    String.raw`(?:\s*\.(\w+))?(?:\s*:\s*(\w+))?` +
    String.raw`(?:\s*\(tied-def (\d+)\))?(?:\s*\((\w+|<[\w ]+>)\))?$`,
);
const OFFSET = String.raw`(?:\s*([+-])\s*(\d+))?`;
const TARGET_FLAGS = /^target-flags\(([^)]*)\)\s*/;
const CFI =
  'same_value|offset|rel_offset|def_cfa\\w*|adjust_cfa_offset|escape|remember_state|restore\\w*|' +
  'undefined|register|window_save|negate_ra_sign_state\\w*|llvm_\\w+';

/** For each kind, a pattern that captures the name and then, perhaps, a signed offset. */
const FORMS: readonly (readonly [MirOperandKind, RegExp])[] = [
  ['immediate', /^(?:i\d+\s+)?(-?\d+|true|false)$/],
  ['block', /^%(bb\.\d+)(?:\.[-\w$.]*)?$/],
  ['subregister-index', /^%subreg\.(\w+)$/],
  // llc prints the object's IR name without quotes, even one with spaces.
  ['frame-index', /^%((?:fixed-)?stack\.\d+)(?:\.(?!.*\s[$%]).*)?$/],
  ['global', new RegExp(`^@(${NAME})${OFFSET}$`)],
  ['symbol', new RegExp(`^&(${NAME})${OFFSET}$`)],
  ['float', /^(?:half|bfloat|float|double|x86_fp80|fp128|ppc_fp128)\s+([-+\w.]+)$/],
  ['intrinsic', new RegExp(String.raw`^intrinsic\(@(${NAME})\)$`)],
  ['predicate', /^(?:int|float)pred\((\w+)\)$/],
  ['metadata', /^!(\d+|\w+\(.*\)|\{.*\})$/],
  ['register-mask', /^(CustomRegMask\(.*\))$/],
  ['other', new RegExp(String.raw`^((?:${CFI})(?:\s.*)?|0x[\da-fA-F]+|<mcsymbol .*>)$`)],
  ['other', /^((?:blockaddress|target-index|shufflemask|liveout|dbg-instr-ref|lanemask)\(.*)$/],
  ['other', /^(%(?:const|jump-table)\.\d.*|[su]\d+|p\d+)$/],
  // A target's own spelling of an immediate.
  ['other', /^(\.[\w.]*)$/],
  ['register-mask', new RegExp(String.raw`^(?!(?:${FLAG})$)([a-z]\w*)$`)],
];

class Operand implements MirOperand {
  kind: MirOperandKind = 'other';
  name = '';
  value = NaN;
  isRegister = false;
  isDef = false;
  isImplicit = false;
  isUndef = false;
  isDead = false;
  isKilled = false;
  isEarlyClobber = false;
  flags = NO_FLAGS;
  tiedTo: number | undefined = undefined;
  subregister: string | undefined = undefined;
  registerClass: string | undefined = undefined;
  type: string | undefined = undefined;
  targetFlags: string | undefined = undefined;

  constructor(
    readonly id: number,
    readonly text: string,
  ) {}
}

/** Decodes one operand, which stands at `offset` of its instruction. */
export function parseOperand(
  id: number,
  text: string,
  isResult: boolean,
  offset: number,
): MirOperand {
  const operand = new Operand(id, text);
  let rest = text.includes('/*') ? withoutComments(text) : text;
  const targetFlags = rest.startsWith('target-flags') ? TARGET_FLAGS.exec(rest) : null;
  if (targetFlags !== null) {
    operand.targetFlags = targetFlags[1];
    rest = rest.slice(targetFlags[0].length);
  }
  const register = REGISTER.exec(rest);
  if (register !== null) return fillRegister(operand, register, isResult);
  if (!isResult) {
    for (const [kind, pattern] of FORMS) {
      const match = pattern.exec(rest);
      if (match !== null) return fillOther(operand, kind, match);
    }
  }
  const found = text === '' ? '' : `, but found '${excerpt(text)}'`;
  throw new SyntaxFault(`expected ${isResult ? 'a register' : 'an operand'}${found}`, offset);
}

function withoutComments(text: string): string {
  return text.replace(/("[^"]*")|\/\*.*?\*\//g, '$1').trim();
}

function fillRegister(
  operand: Operand,
  match: readonly (string | undefined)[],
  isResult: boolean,
): Operand {
  const virtual = match[3];
  operand.kind = virtual === undefined ? 'physical' : 'virtual';
  operand.name = virtual ?? match[2] ?? 'noreg';
  if (virtual !== undefined && /^\d+$/.test(virtual)) operand.value = Number(virtual);
  operand.isRegister = true;
  operand.isDef = isResult;
  operand.subregister = match[4];
  operand.registerClass = match[5];
  if (match[6] !== undefined) operand.tiedTo = Number(match[6]);
  operand.type = match[7];
  if (match[1]) setFlags(operand, match[1].trimEnd().split(/\s+/));
  return operand;
}

function setFlags(operand: Operand, flags: readonly string[]): void {
  operand.flags = flags;
  for (const flag of flags) {
    if (flag === 'def' || flag === 'implicit-def') operand.isDef = true;
    if (flag === 'implicit' || flag === 'implicit-def') operand.isImplicit = true;
    else if (flag === 'killed') operand.isKilled = true;
    else if (flag === 'dead') operand.isDead = true;
    else if (flag === 'undef') operand.isUndef = true;
    else if (flag === 'early-clobber') operand.isEarlyClobber = true;
  }
}

function fillOther(operand: Operand, kind: MirOperandKind, match: RegExpExecArray): Operand {
  const [text, name, sign = '+', offset = '0'] = match;
  operand.kind = kind;
  operand.name = unquote(name);
  if (kind === 'immediate' || kind === 'float') {
    if (text !== name) operand.type = text.slice(0, -name.length).trimEnd();
    operand.value = kind === 'float' ? NaN : name === 'false' ? 0 : name === 'true' ? 1 : +name;
  } else if (kind === 'block') operand.value = Number(name.slice('bb.'.length));
  else if (kind === 'metadata') operand.value = Number(name);
  else if (kind === 'global' || kind === 'symbol') operand.value = Number(sign + offset);
  return operand;
}
