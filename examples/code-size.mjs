// Adds a column to `gpuc inspect`: the bytes of code that each line makes.
import { API_VERSION, costsCapability, definePass } from '@gpuc/ir';

const codeSize = definePass({
  name: 'code-size',
  summary: 'Measures the bytes of each instruction',
  levels: ['machine'],
  measures: true,
  run(func, context) {
    const costs = context.capability(costsCapability);
    const cells = func.blocks
      .flatMap((block) => block.instructions)
      .map((instruction) => ({ at: instruction.id, value: costs.sizeOf(instruction) }))
      .filter(({ value }) => value !== undefined);
    const codeBytes = cells.reduce((sum, { value }) => sum + value, 0);
    const measurements = {
      figures: { codeBytes },
      summary: [{ label: 'code', text: `${codeBytes} bytes` }],
      columns: [{ name: 'bytes', title: 'bytes', combine: 'sum', cells }],
    };
    context.result({ measurements });
  },
});

export default { apiVersion: API_VERSION, passes: [codeSize] };
