import {
  isLlvmFunction,
  isMetadataNode,
  isMirInstruction,
  type Instruction,
  type LlvmInstruction,
  type LlvmMetadata,
  type MirInstruction,
} from '@gpuc/ir';

/** The instruction's place in the original program, as `file:line:column`, from debug information. */
export function originOf(instruction: Instruction): string | undefined {
  if (isLlvmFunction(instruction.block.function)) return (instruction as LlvmInstruction).origin;
  return isMirInstruction(instruction) ? mirOrigin(instruction) : undefined;
}

function mirOrigin({ attachments, block }: MirInstruction): string | undefined {
  const text = attachments.find((attachment) => attachment.startsWith('debug-location'));
  if (text === undefined) return undefined;
  const numbered = (pattern: RegExp): LlvmMetadata | undefined => {
    const number = pattern.exec(text)?.[1];
    return number && block.function.module.ir?.metadataNode(Number(number));
  };
  // The location is either a numbered node or written in place.
  const node = numbered(/^debug-location !(\d+)/);
  const part = (name: string): LlvmMetadata | undefined =>
    fieldOf(node, name) ?? new RegExp(`${name}: (\\d+)`).exec(text)?.[1];
  const scope = fieldOf(node, 'scope') ?? numbered(/scope: !(\d+)/);
  const parts = [fieldOf(fieldOf(scope, 'file'), 'filename'), part('line'), part('column') ?? '0'];
  return parts.every((found) => typeof found === 'string') ? parts.join(':') : undefined;
}

function fieldOf(node: LlvmMetadata | undefined, name: string): LlvmMetadata | undefined {
  return isMetadataNode(node) ? node.field(name) : undefined;
}
