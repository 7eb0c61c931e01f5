/** Measures the wait states that padding takes, and those of them that no rule needs. */
import { definePass, hazardsCapability, type Cell, type Measurements } from '@gpuc/ir';
import { capabilities, plural } from './setup.js';
import { paddingIn } from './spare-padding.js';

export const measurePadding = definePass({
  name: 'measure-padding',
  summary: 'Counts the wait states of padding, and those that could go',
  levels: ['machine'],
  measures: true,
  capabilities,

  run(func, context) {
    const { isFinished, cyclesPerWaitState } = context.capability(hazardsCapability);
    if (!isFinished) return;
    context.count('functions');
    const padding = paddingIn(func, context);
    const cells = padding.map(({ instruction, waitStates, kept }): Cell => {
      const spare = waitStates - kept;
      const cell = {
        at: instruction.id,
        value: waitStates,
        weight: waitStates * cyclesPerWaitState,
      };
      return spare > 0 ? { ...cell, note: `${spare} to spare`, data: { spare } } : cell;
    });
    const waitStates = cells.reduce((sum, { value }) => sum + value, 0);
    const trimSaves = waitStates - padding.reduce((sum, { kept }) => sum + kept, 0);
    const cycles = plural(trimSaves * cyclesPerWaitState, 'modelled cycle');
    const summary = [
      { label: 'padding', text: plural(waitStates, 'wait state'), count: waitStates },
      {
        label: 'saving',
        text: `hazards<trim> would save ${trimSaves} of them: ${cycles} if each runs once`,
        count: trimSaves,
      },
    ];
    const measurements: Measurements = {
      rank: 3,
      figures: { waitStates, trimSaves },
      summary: summary.filter(({ count }) => count > 0).map(({ label, text }) => ({ label, text })),
      columns: [
        {
          name: 'waitStates',
          title: 'nops',
          description: 'wait states',
          combine: 'sum',
          isCost: true,
          cells,
        },
      ],
    };
    context.result({ measurements });
  },
});
