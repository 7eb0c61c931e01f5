import type { JSX } from 'preact';
import type { Step } from '../../data.js';
import type { Section } from '../model/explain.js';
import type { Scene } from '../model/scene.js';
import type { View } from '../model/view.js';
import { classes, loopCosts } from '../model/wording.js';
import { Banks } from './banks.js';
import { Summary } from './summary.js';

/** All that is known of the selected row, or else of the function. */
export function Details(view: View): JSX.Element {
  const { selected, state, navigate } = view;
  return (
    <section id="details-pane" aria-label="Details">
      <div class="bar">
        <h2>{selected === undefined ? 'Summary' : <bdi>{placeOf(view.scene, selected)}</bdi>}</h2>
        {state.line !== undefined && (
          <button onClick={() => navigate({ line: undefined, step: undefined })}>Summary</button>
        )}
      </div>
      {/* A new element for each row, so that it never opens scrolled. */}
      <div
        id="details"
        key={`${state.stage} ${state.line}`}
        tabIndex={0}
        role="group"
        aria-label="Explanation"
      >
        {selected === undefined ? <Summary {...view} /> : <RowDetails view={view} at={selected} />}
      </div>
    </section>
  );
}

function placeOf(scene: Scene, at: number): string {
  const { line, file = 0, edit, kind } = scene.rows[at];
  if (line !== undefined) return `${scene.listing.files[file]}:${line}`;
  const outer = scene.foldsAround(at).find((fold) => scene.rows[fold].line !== undefined);
  if (outer !== undefined) return placeOf(scene, outer);
  return edit?.kind === 'added' ? 'A new line' : kind === 'block' ? 'Block' : 'Details';
}

function RowDetails({ view, at }: { view: View; at: number }): JSX.Element {
  const { scene, columns, loops, sections } = view;
  const { id, text, kind, block, offset, written, registers } = scene.rows[at];
  const loop = kind === 'block' || kind === 'instruction' ? loops.around(block) : undefined;
  const mix = Object.entries((kind === 'block' && loop?.figures?.mix) || {}).filter(
    ([, count]) => count,
  );
  const uses = scene
    .foldsAround(at)
    .map((fold) => scene.rows[fold])
    .filter((fold) => fold.line !== undefined);
  const facts: (readonly [string, string | number | null | undefined])[] = [
    ['Offset', offset === undefined ? undefined : `+0x${offset.toString(16)}`],
    ['Written as', written],
    ...uses.map(({ line, text: use }) => [`From line ${line}`, use.trim()] as const),
    ['Registers', registers?.join(', ')],
    ...columns
      .filter(({ isCost, values, details }) => !isCost || (values[at] && !details[id]))
      .map(({ description, values }) => [description, values[at]] as const),
    [
      `In a ${loop?.label}`,
      loop && [scene.listing.blocks[loop.header].name, loopCosts(loop)].filter(Boolean).join(': '),
    ],
    ['Its instructions', mix.map(([name, count]) => `${count} ${name}`).join(', ') || undefined],
  ];
  const known = facts.filter(([, value]) => value !== undefined && value !== null);
  return (
    <>
      {text.trim() && <pre class="subject">{text.trim().replace(/\s{2,}/g, '  ')}</pre>}
      {sections.map((section) => (
        <Explanation view={view} {...section} />
      ))}
      {known.length > 0 && (
        <dl>
          {known.map(([label, value]) => (
            <>
              <dt>{label}</dt>
              <dd>{value}</dd>
            </>
          ))}
        </dl>
      )}
      {sections.length + known.length === 0 && (
        <p class="hint">No pass up to this stage says anything about this line.</p>
      )}
    </>
  );
}

function Explanation({
  view,
  heading,
  tone,
  source,
  text,
  steps,
  ends,
  data,
  replaces = [],
}: Section & { view: View }): JSX.Element {
  const list = (name: string, items: readonly Step[]): JSX.Element => (
    <ol class={name}>
      {items.map((step) => (
        <StepItem view={view} {...step} />
      ))}
    </ol>
  );
  return (
    <div class={classes('explanation', tone)}>
      <h3>
        {heading} {source && <small>{source}</small>}
      </h3>
      {text && <p>{view.scene.asPrinted(text)}</p>}
      {ends &&
        list(
          'ends',
          ends.map(({ at, message }, end) => ({
            at,
            message: `${end === 0 ? 'Earlier' : 'Later'}: ${message}`,
          })),
        )}
      {replaces.map((line) => (
        <p>
          In place of <code>{line}</code>
        </p>
      ))}
      {data && <Banks data={data} />}
      {steps.length > 0 && list('steps', steps)}
    </div>
  );
}

/** A click shows the step's row in the code, and leaves the explanation as it is. */
function StepItem({
  view: { scene, state, navigate },
  at,
  message,
}: Step & { view: View }): JSX.Element {
  const row = scene.row(at);
  const file = scene.otherFileOf(at);
  const text = [file && `In ${file}`, scene.asPrinted(message)].filter(Boolean).join(': ');
  if (row === undefined) return <li class="plain">{text}</li>;
  return (
    <li>
      <button aria-current={at === state.step} onClick={() => navigate({ step: at })}>
        <span class="number">{scene.lineOf(at) || (row.edit?.kind === 'added' && '+')}</span>
        <code>{row.text.replace(/\s*(;|\/\/).*/, '').trim()}</code>
        {text && <span class="message">{text}</span>}
      </button>
    </li>
  );
}
