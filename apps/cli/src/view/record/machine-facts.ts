import {
  API_VERSION,
  definePass,
  instructionsCapability,
  rangesOverlap,
  type Block,
  type Instruction,
  type Module,
} from '@gpuc/ir';
import type { Examiner } from './examiner.js';

/** What the page needs to know of machine code, and only the target can tell. */
export interface MachineFacts {
  /** For the search: the numbered registers of each instruction that spells some by a symbol. */
  readonly registers: ReadonlyMap<Instruction, readonly string[]>;
  /** The blocks that branch on whether any lane runs. */
  readonly execTests: ReadonlySet<Block>;
}

export function machineFactsOf(module: Module, examine: Examiner): MachineFacts {
  const facts = { registers: new Map<Instruction, string[]>(), execTests: new Set<Block>() };
  const pass = definePass({
    name: 'view',
    summary: 'Lists registers and tests of exec',
    levels: ['machine'],
    run(func, context) {
      const target = context.optionalCapability(instructionsCapability);
      if (target === undefined) return;
      for (const instruction of func.blocks.flatMap(({ instructions }) => instructions)) {
        const { flow, reads, writes, known } = target.describe(instruction);
        if (flow === 'branch' && reads.some((range) => rangesOverlap(range, target.exec)))
          facts.execTests.add(instruction.block);
        if (!known || module.format !== 'asm') continue;
        const { text } = instruction;
        const names = [...new Set([...writes, ...reads])]
          .map((range) => target.registerName(range))
          .filter((name) => /\d/.test(name));
        if (names.some((name) => !text.includes(name))) facts.registers.set(instruction, names);
      }
    },
  });
  const manifest = { apiVersion: API_VERSION };
  const source = { name: '@gpuc/cli', manifest, load: () => Promise.resolve(undefined) };
  if (module.level === 'machine')
    examine({ pass, source, label: 'view', print: false, options: {} });
  return facts;
}
