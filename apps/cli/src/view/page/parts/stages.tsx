import type { JSX } from 'preact';
import type { Tally } from '../../data.js';
import type { Page } from '../model/view.js';
import { Badges } from './badges.js';

export function Stages({ index, state, navigate }: Page): JSX.Element {
  const tallies = index.functions.at(state.func)?.tallies;
  const current = index.stages[state.stage];
  const summary = [current.name, current.summary].filter(Boolean).join(': ');
  return (
    <nav id="stages" aria-label="Stages">
      {index.stages.map(({ name, purpose }, stage) => (
        <button
          aria-current={stage === state.stage && 'step'}
          title={purpose}
          onClick={() => navigate({ stage })}
        >
          {name}
          {tallies && <Badges {...newsAt(tallies, stage)} />}
        </button>
      ))}
      <p id="summary" title={summary}>
        {summary}
      </p>
    </nav>
  );
}

/** What a stage adds to the one before it. */
function newsAt(tallies: readonly Tally[], stage: number): Tally {
  const { errors, warnings, changes } = tallies[stage];
  const before = stage > 0 ? tallies[stage - 1] : { errors: 0, warnings: 0 };
  return { errors: errors - before.errors, warnings: warnings - before.warnings, changes };
}
