import { API_VERSION, definePass, type Plugin } from '@gpuc/ir';

/** A starting point: counts instructions, and warns of each block with more than `limit`. */
const pass = definePass({
  name: '__NAME__',
  summary: 'Warns of long blocks',
  levels: ['llvm', 'machine-ssa', 'machine'],
  rules: [
    {
      name: 'long-block',
      level: 'warning',
      summary: 'A block has more instructions than the limit',
      help: 'Split the block, or raise the limit.',
    },
  ],
  options: {
    limit: { type: 'integer', summary: 'The most instructions in a block', default: 1000 },
  },

  run(func, context): void {
    for (const block of func.blocks) {
      const { length } = block.instructions;
      context.count('instructions', length);
      if (length <= context.options.limit) continue;
      context.report({
        severity: 'warning',
        rule: 'long-block',
        message: `block '${block.name}' has ${length} instructions`,
        location: block.instructions[0].location,
      });
    }
  },
});

// The `gpuc` key of package.json lists the same names, so that gpuc loads this only when needed.
const plugin: Plugin = { apiVersion: API_VERSION, passes: [pass] };
export default plugin;
