import type { Name } from '../syntax/names.js';
import { InstructionReader } from '../syntax/parse-instruction.js';
import { parseText } from '../syntax/parser.js';
import { AttributeSet } from './attributes.js';
import type { Attachments } from './metadata.js';
import type { Span, Tables } from './tables.js';
import type { TypeNode } from './type-table.js';

export interface OperandSpan extends Span {
  /** The type that the instruction gives the operand. A callee is given none. */
  readonly type: TypeNode | undefined;
}

export interface DebugUse extends Span {
  readonly name: Name;
}

/** What few passes ask of an instruction. It is found by reading the instruction's text again. */
export class Details {
  /** Where the result's name ends, and where the text after its `=` starts; else both are 0. */
  nameEnd = 0;
  bodyStart = 0;
  readonly operands: OperandSpan[] = [];
  readonly labels: Span[] = [];
  /** The local values that its metadata operands wrap. */
  readonly debugUses: DebugUse[] = [];
  readonly flags: string[] = [];
  predicate: string | undefined = undefined;
  elementType: TypeNode | undefined = undefined;
  readonly indices: number[] = [];
  alignment: number | undefined = undefined;
  readonly attributes = new AttributeSet();
  readonly argumentAttributes: AttributeSet[] = [];
  /** A call's function type, where it states one. */
  signature: TypeNode | undefined = undefined;
  /** Each bundle's tag, and its place among the operands. */
  readonly bundles: (Span & { readonly tag: string })[] = [];
  readonly attachments: Attachments = new Map();
}

/** `offset` is the instruction's place in the source. */
export function decodeDetails(tables: Tables, text: string, offset: number): Details {
  const details = new Details();
  parseText(tables, text, offset, (parser) => {
    parser.details = details;
    new InstructionReader(parser).read();
  });
  return details;
}
