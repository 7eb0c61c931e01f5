import type { LlvmMetadata, LlvmMetadataNode } from '../types.js';
import { isMetadataNode } from '../types.js';

export type Attachments = Map<string, MetadataNode>;

export class MetadataNode implements LlvmMetadataNode {
  readonly kind = 'node';
  tag: string | undefined = undefined;
  operands: readonly LlvmMetadata[] = [];
  fields: ReadonlyMap<string, LlvmMetadata> | undefined = undefined;

  constructor(public ref: string) {}

  field(name: string): LlvmMetadata | undefined {
    return this.fields?.get(name);
  }
}

/** Spells a `DILocation` as `file:line:column`. Line 0 marks code that comes from no one line. */
export function describeDebugLocation(location: LlvmMetadataNode | undefined): string | undefined {
  const seen = new Set<LlvmMetadataNode>();
  const line = location?.field('line');
  const column = location?.field('column');
  if (typeof line !== 'string' || line === '0') return undefined;
  let scope = location?.field('scope');
  for (; isMetadataNode(scope) && !seen.has(scope); scope = scope.field('scope')) {
    seen.add(scope);
    const file = scope.field('file');
    const name = isMetadataNode(file) ? file.field('filename') : undefined;
    if (typeof name === 'string')
      return `${name}:${line}:${typeof column === 'string' ? column : 0}`;
  }
  return undefined;
}
