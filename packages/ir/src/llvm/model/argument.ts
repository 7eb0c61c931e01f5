import type { Location } from '../../source/source-file.js';
import { spell, type Name } from '../syntax/names.js';
import type { ParameterSyntax } from '../syntax/parse-global.js';
import type { LlvmArgument, LlvmAttributes, LlvmInstruction } from '../types.js';
import type { FunctionNode } from './function.js';
import type { TypeNode } from './type-table.js';

export class ArgumentNode implements LlvmArgument {
  readonly kind = 'argument';
  readonly function: FunctionNode;
  readonly valueId: number;
  readonly type: TypeNode;
  attributes: LlvmAttributes;
  /** The text that an edit gave it. */
  ownText: string | undefined = undefined;

  constructor(
    func: FunctionNode,
    readonly index: number,
    readonly key: Name,
    readonly syntax: ParameterSyntax,
  ) {
    this.function = func;
    this.valueId = index;
    this.type = syntax.type;
    this.attributes = syntax.attributes;
  }

  get name(): string {
    return String(this.key);
  }

  get ref(): string {
    return `%${spell(this.key)}`;
  }

  get text(): string {
    const { start, end, name } = this.syntax;
    const written = this.ownText ?? this.function.module.source.text.slice(start, end);
    return name === undefined ? `${written} ${this.ref}` : written;
  }

  get location(): Location {
    return this.function.module.source.positionAt(this.syntax.start);
  }

  get users(): readonly LlvmInstruction[] {
    return this.function.uses.usersOf(this);
  }
}
