import { API_VERSION, definePass } from '@gpuc/ir';

const dropSleeps = definePass({
  name: 'drop-sleeps',
  summary: 'Removes s_sleep instructions',
  levels: ['machine'],
  run(func, context) {
    for (const block of func.blocks) {
      for (const instruction of block.instructions) {
        if (instruction.opcode.toLowerCase() !== 's_sleep') continue;
        context.remark('dropped', 'removed this sleep', instruction.location);
        context.count('sleeps removed');
        func.erase(instruction);
      }
    }
  },
});

export default { apiVersion: API_VERSION, passes: [dropSleeps] };
