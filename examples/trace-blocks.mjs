// Puts each block's number into the thread trace, in MIR and in assembly alike.
import { API_VERSION, builderCapability, definePass, instructionsCapability } from '@gpuc/ir';
import { freeRegisters } from '@gpuc/ir/machine';

/** s_ttracedata sends m0, which the block's own code may still need. */
const marker = (number, spare) => [
  `s_mov_b32 ${spare}, m0`,
  `s_mov_b32 m0, ${number}`,
  's_nop 0',
  's_ttracedata',
  `s_mov_b32 m0, ${spare}`,
  's_nop 0',
];

const traceBlocks = definePass({
  name: 'trace-blocks',
  summary: 'Marks the start of each block in the thread trace',
  levels: ['machine'],
  capabilities: [builderCapability, instructionsCapability],
  analyses: [freeRegisters],
  run(func, context) {
    const builder = context.capability(builderCapability);
    const instructions = context.capability(instructionsCapability);
    const free = context.analysis(freeRegisters);
    for (const { index, first } of func.blocks) {
      if (first === undefined) continue;
      const spare = free.before(first, 'scalar');
      const lines = spare === undefined ? [] : marker(index, instructions.registerName(spare));
      const obstacle = lines.length > 0 ? builder.obstacle(first, ...lines) : 'no SGPR is free';
      if (obstacle === undefined) builder.insertBefore(first, ...lines);
      else context.remark('unmarked', obstacle, first.location);
      context.count(obstacle === undefined ? 'blocks marked' : 'blocks left unmarked');
    }
  },
});

export default { apiVersion: API_VERSION, passes: [traceBlocks] };
