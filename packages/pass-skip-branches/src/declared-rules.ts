import type { Rule } from '@gpuc/ir';

const KEPT = 'A branch is kept, or none is added.';

function remark(name: string, summary: string, help = KEPT): Rule {
  return { name, level: 'note', summary, help };
}

export const rules: readonly Rule[] = [
  remark('skip-removed', 'A branch was removed', 'The code is cheaper to run with no lanes.'),
  remark('skip-added', 'A branch was added', 'The code costs more to run with no lanes.'),
  remark('skip-pays', 'The branch is cheaper than the code', 'The branch is kept.'),
  remark('skip-effect', 'An instruction has an effect with no lane on'),
  remark('skip-exec', 'An instruction may turn lanes on'),
  remark('skip-live', 'A live scalar register would change'),
  remark('skip-shape', 'The code does not run straight to the target'),
  remark('skip-waits', 'A new edge might break a wait', 'No branch is added.'),
  remark('skip-fixed', "The source can't be edited there, or the chip forbids it"),
];
