import type { JSX } from 'preact';
import { counted } from '../../../output/text.js';
import type { View } from '../model/view.js';

/** The function's figures, and how to read the page. */
export function Summary({ scene, columns, state, index }: View): JSX.Element {
  const { figures, blocks, loops, signature } = scene.listing;
  const size = blocks.reduce((sum, block) => sum + block.size, 0);
  const shape = [
    counted(size, 'instruction'),
    counted(blocks.length, 'block'),
    counted(loops.length, 'loop'),
  ];
  return (
    <>
      {state.line !== undefined && (
        <p class="notice">
          The selected line is not in this stage. It stays selected in any that has it.
        </p>
      )}
      {signature !== index.functions[state.func].name && <pre class="subject">{signature}</pre>}
      <dl>
        <dt>Code</dt>
        <dd>{shape.join(', ')}</dd>
        {figures?.summary.map(({ label, text }) => (
          <>
            <dt>{label}</dt>
            <dd>{scene.asPrinted(text)}</dd>
          </>
        ))}
      </dl>
      {index.failures.map((why) => (
        <p class="notice">Some figures or results are missing: {why}</p>
      ))}
      {index.omitted > 0 && (
        <p class="notice">
          Functions that this page leaves out have {counted(index.omitted, 'finding')}.
        </p>
      )}
      <p class="hint">Click a line, or use the arrow keys, to see what the passes say of it.</p>
      <p class="legend">
        <span class="sample divergent">divergent</span>
        <span class="sample wait">wait</span>
        <span class="sample error">finding</span>
        <span class="sample added">+ added</span>
        <span class="sample removed">− removed</span>
        {columns.length > 0 && <span class="sample pressure">live registers</span>}
        {columns.length > 0 && <span class="sample heat-3">modelled cost</span>}
      </p>
    </>
  );
}
