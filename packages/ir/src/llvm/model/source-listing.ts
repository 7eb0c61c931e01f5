import { createGraph, type Graph } from '../../graph/graph.js';
import type {
  LlvmAttributes,
  LlvmBlock,
  LlvmInstruction,
  LlvmListing,
  LlvmSketch,
  LlvmSketchValue,
  LlvmType,
} from '../types.js';
import { mergeAttributes } from './attributes.js';
import { createNodes, type BodyNodes } from './body-nodes.js';
import type { BodyRecord, Pattern } from './body-record.js';
import { decodeDetails } from './details.js';
import type { FunctionNode } from './function.js';

/** A function as its source has it. All but the record is made when first asked for. */
export class SourceListing implements LlvmListing {
  readonly size: number;
  readonly blockStarts: readonly number[];
  readonly operandStarts: Int32Array;
  readonly operands: Int32Array;
  private cachedGraph: Graph | undefined = undefined;
  private cachedNodes: BodyNodes | undefined = undefined;

  constructor(
    readonly func: FunctionNode,
    readonly record: BodyRecord,
  ) {
    this.size = func.arguments.length + record.patterns.length;
    this.blockStarts = record.blockStarts;
    this.operandStarts = record.operandStarts;
    this.operands = record.operands;
  }

  get nodes(): BodyNodes {
    return (this.cachedNodes ??= createNodes(this.func, this.record));
  }

  get blocks(): readonly LlvmBlock[] {
    return this.nodes.blocks;
  }

  get instructions(): readonly LlvmInstruction[] {
    return this.nodes.instructions;
  }

  get graph(): Graph {
    return (this.cachedGraph ??= this.createGraph());
  }

  sketch(row: number): LlvmSketch {
    return new Sketch(this, row, this.record.patterns[row - this.blockStarts[0]]);
  }

  private createGraph(): Graph {
    const { blocks, blockStarts, patterns, labels } = this.record;
    const targets = labels.map(({ index }) => index);
    return createGraph(
      blocks.map(({ index, targetsEnd }) => {
        const terminator = patterns[blockStarts[index + 1] - blockStarts[0] - 1];
        return targets.slice(targetsEnd - terminator.labelCount, targetsEnd);
      }),
    );
  }
}

class Sketch implements LlvmSketch {
  readonly kind = 'instruction';
  readonly opcode: string;
  readonly type: LlvmType;
  readonly isTerminator: boolean;
  private values: LlvmSketchValue[] | undefined = undefined;

  constructor(
    private readonly listing: SourceListing,
    private readonly row: number,
    private readonly pattern: Pattern,
  ) {
    this.opcode = pattern.word.text;
    this.type = pattern.type;
    this.isTerminator = pattern.word.isTerminator;
  }

  get operands(): readonly LlvmSketchValue[] {
    if (this.values === undefined) {
      this.values = new Array<LlvmSketchValue>(this.pattern.values.length);
      for (let at = 0; at < this.values.length; at++) this.values[at] = this.operand(at);
    }
    return this.values;
  }

  get callee(): LlvmSketchValue | undefined {
    const { word, values } = this.pattern;
    return word.syntax === 'call' ? this.operand(values.length - 1) : undefined;
  }

  get calleeName(): string | undefined {
    const { callee } = this;
    return callee?.kind === 'global' ? callee.name : undefined;
  }

  get indices(): readonly number[] {
    return this.details.indices;
  }

  get attributes(): LlvmAttributes {
    const { callee } = this;
    const declared = callee?.kind === 'global' ? callee.attributes : undefined;
    return mergeAttributes(this.details.attributes, declared);
  }

  private get details(): NonNullable<Pattern['details']> {
    if (this.pattern.details === undefined) {
      const { func, record } = this.listing;
      const { tables, source } = func.module;
      const id = this.row - func.arguments.length;
      const [start, end] = record.spans.subarray(2 * id, 2 * id + 2);
      const { indices, attributes } = decodeDetails(tables, source.text.slice(start, end), start);
      this.pattern.details = { indices, attributes };
    }
    return this.pattern.details;
  }

  private operand(index: number): LlvmSketchValue {
    const { listing } = this;
    const row = listing.operands[listing.operandStarts[this.row] + index];
    if (row < 0) return this.pattern.values[index];
    return row < listing.blockStarts[0] ? listing.func.arguments[row] : listing.sketch(row);
  }
}
