import type { Location } from '../../source/source-file.js';
import { spell, type Name } from '../syntax/names.js';
import type {
  LlvmAttributes,
  LlvmFunction,
  LlvmGlobal,
  LlvmMetadataNode,
  LlvmParameter,
  LlvmValue,
} from '../types.js';
import { noAttributes } from './attributes.js';
import type { Attachments } from './metadata.js';
import type { Tables } from './tables.js';
import type { TypeNode } from './type-table.js';

/** Made at its first mention, and filled in when its definition is read. */
export class GlobalNode implements LlvmGlobal {
  readonly kind = 'global';
  readonly valueId = -1;
  readonly name: string;
  readonly ref: string;
  form: LlvmGlobal['form'] = 'function';
  isDeclared = false;
  valueType: TypeNode;
  addressSpace = 0;
  keywords: readonly string[] = [];
  initializer: LlvmValue | undefined = undefined;
  callingConvention = 'ccc';
  attributes: LlvmAttributes = noAttributes;
  parameters: readonly LlvmParameter[] = [];
  definition: LlvmFunction | undefined = undefined;
  /** For a variable: where its statement ends, but for any attributes. */
  attachmentsEnd = 0;
  readonly attachments: Attachments = new Map();

  constructor(
    private readonly tables: Tables,
    name: Name,
    readonly index: number,
    public offset: number,
  ) {
    this.name = String(name);
    this.ref = `@${spell(name)}`;
    this.valueType = tables.types.void;
  }

  get type(): TypeNode {
    return this.tables.types.pointer(this.valueType, this.addressSpace);
  }

  get location(): Location {
    return this.tables.source.positionAt(this.offset);
  }

  metadata(kind: string): LlvmMetadataNode | undefined {
    return this.attachments.get(kind);
  }
}
