import {
  isMirFunction,
  type Block,
  type Instruction,
  type MirBlock,
  type MirFunction,
} from '@gpuc/ir';
import type { SsaView } from '../ssa/value-graph.js';

/** Spacing that LLVM would not have written, or a switch, which has a layout of its own. */
const IRREGULAR = /\s\s|[\t\n]|,\S| ,|\S= | =\S|\[\S[^\]]*, %|, %[^\s\]]+\]|^switch/;
const QUOTED = /("[^"]*")/;

/** A node's instruction; in MIR, a register's name goes first. */
export function lineOf(view: SsaView, node: number): string {
  const instruction = view.graph.instructions[node];
  if (instruction === undefined) return '';
  const named = isMirFunction(view.graph.func) && view.graph.isValue[node] === 1;
  return named ? `${view.nameOf(node)}: ${textOf(instruction)}` : textOf(instruction);
}

/** As LLVM prints one instruction on its own, but with the file's names and numbers. */
export function textOf({ opcode, text, block }: Instruction): string {
  const func = block.function;
  if (isMirFunction(func)) return outsideQuotes(text, (part) => withClasses(func, part));
  return `  ${IRREGULAR.test(text) ? respace(opcode, text) : text}`;
}

/** In MIR, with the name of the IR block that it comes from. */
export function labelOf(block: Block): string {
  const irName = isMirFunction(block.function) ? (block as MirBlock).irName : undefined;
  if (irName === undefined) return block.name;
  return /^\d+$/.test(irName) ? `${block.name} (%ir-block.${irName})` : `${block.name}.${irName}`;
}

/** Spaces a hand-written instruction as LLVM does, for the sake of FileCheck patterns. */
function respace(opcode: string, text: string): string {
  const spaced = outsideQuotes(text, (part) =>
    part
      .replace(/;.*/g, '')
      .replace(/\s*,\s*/g, ', ')
      .replace(/\s*=\s*/, ' = ')
      .replace(/\s+/g, ' '),
  );
  if (opcode === 'phi') return spaced.replace(/\[ ?((?!\d+ x )[^[\]]*, %[^[\]]*?) ?\]/g, '[ $1 ]');
  if (opcode !== 'switch') return spaced;
  return spaced.replace(/ ?\[(.*)\]/, (_, cases: string) => {
    const lines = cases.match(/i\d+ \S+, label %("[^"]*"|\S+)/g) ?? [];
    return ` [${lines.map((line) => `\n    ${line}`).join('')}\n  ]`;
  });
}

/** Out of its function, LLVM gives each register that an instruction names its class. */
function withClasses(func: MirFunction, text: string): string {
  return text.replace(/%(\w+)(\.\w+)?(?![\w.:])/g, (operand, name: string) => {
    const register = func.virtualRegister(name);
    return register === undefined ? operand : `${operand}:${register.registerClass ?? '_'}`;
  });
}

function outsideQuotes(text: string, change: (part: string) => string): string {
  return text
    .split(QUOTED)
    .map((part, at) => (at % 2 === 0 ? change(part) : part))
    .join('');
}
