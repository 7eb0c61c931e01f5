// Type-based alias information: the `!tbaa` tags that Clang puts on accesses.
import {
  integerOf,
  isMetadataNode,
  type LlvmMetadata,
  type LlvmMetadataNode,
  type MirFunction,
} from '@gpuc/ir';

const MAX_DEPTH = 64;

/** An access lies `offset` bytes into an object of this type. */
interface Step {
  readonly type: LlvmMetadataNode;
  readonly offset: number;
}

/** From a tag's outermost struct through its fields to the scalar, and on through its ancestors. */
interface Path {
  readonly steps: readonly Step[];
  /** The steps before this one are structs. */
  readonly scalarIndex: number;
}

export class TypeTags {
  private readonly paths = new Map<string, Path | undefined>();

  constructor(private readonly func: MirFunction) {}

  /** Whether no memory can be reached under both tags. One that is not understood excludes nothing. */
  exclude(first: string | undefined, second: string | undefined): boolean {
    if (first === undefined || second === undefined || first === second) return false;
    const [a, b] = [this.pathOf(first), this.pathOf(second)];
    if (a === undefined || b === undefined) return false;
    const isOneLanguage = a.steps.at(-1)?.type === b.steps.at(-1)?.type;
    return isOneLanguage && !passesThrough(a, b) && !passesThrough(b, a);
  }

  private pathOf(ref: string): Path | undefined {
    if (!this.paths.has(ref)) {
      const tag = /^!\d+$/.test(ref) && this.func.module.ir?.metadataNode(Number(ref.slice(1)));
      this.paths.set(ref, tag ? follow(tag.operands) : undefined);
    }
    return this.paths.get(ref);
  }
}

/** Types are matched by name, since two nodes that are spelled alike are one to LLVM. */
function passesThrough(outer: Path, inner: Path): boolean {
  const [start] = inner.steps;
  return outer.steps.some(({ type, offset }, index) => {
    if (type.operands[0] !== start.type.operands[0]) return false;
    const areFields = type === start.type && index < outer.scalarIndex && inner.scalarIndex > 0;
    return !areFields || offset === start.offset;
  });
}

function follow([base, scalar, position]: readonly LlvmMetadata[]): Path | undefined {
  const steps: Step[] = [];
  let step = stepTo(base, integerOf(position));
  while (step !== undefined && steps.length < MAX_DEPTH) {
    steps.push(step);
    if (step.type.operands.length === 1) {
      const scalarIndex = steps.findIndex(({ type }) => type === scalar);
      const isScalar = scalarIndex >= 0 && steps[scalarIndex].type.operands.length <= 3;
      return isScalar ? { steps, scalarIndex } : undefined;
    }
    step = fieldAt(step);
  }
  return undefined;
}

/** A type is a name, then each field's type and offset. A scalar's one field is its parent. */
function fieldAt({ type: { operands }, offset }: Step): Step | undefined {
  let found: Step | undefined;
  for (let at = 1; at < operands.length; at += 2) {
    const start = at + 1 < operands.length ? integerOf(operands[at + 1]) : 0;
    if (start === undefined) return undefined;
    if (start <= offset) found = stepTo(operands[at], offset - start);
  }
  return found;
}

function stepTo(type: LlvmMetadata | undefined, offset: number | undefined): Step | undefined {
  const isNamed = isMetadataNode(type) && typeof type.operands[0] === 'string';
  return isNamed && offset !== undefined ? { type, offset } : undefined;
}
