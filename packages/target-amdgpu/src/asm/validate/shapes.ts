import { comparesVectorRegisters } from '../../isa/assembler/limits.js';
import { fileSize } from '../../isa/assembler/registers.js';
import type { CodeInstruction } from '../code/instruction.js';
import type { Program } from '../code/program.js';

const [SPACE, ZERO, NINE, COLON, OPEN, CLOSE] = [32, 48, 57, 58, 91, 93];
const [LETTER_A, LETTER_S, LETTER_V, LETTER_X] = [97, 115, 118, 120];

/**
 * The shapes of instructions, so that each is validated once and the rest are never decoded. A
 * shape is the text with each register and small number reduced to what the assembler's rules
 * turn on. The set is a tree of such tokens, whose edges are in one map.
 */
export class ShapeSet {
  private readonly edges = new Map<number, number>();
  private readonly members = new Set<number>();
  /** By opcode id: the root of its tree, or -1 if each of its instructions must be looked at. */
  private readonly roots: number[];
  private readonly sgprs: number;
  private nodes: number;
  private last = -1;

  constructor(private readonly program: Program) {
    this.roots = program.opcodes.map((opcode, id) => (comparesVectorRegisters(opcode) ? -1 : id));
    this.nodes = this.roots.length;
    this.sgprs = fileSize('s', program.chip);
  }

  has(instruction: CodeInstruction): boolean {
    return false;
  }

  /** Adds the shape that `has` was last asked about. */
  addLast(): void {}
}
