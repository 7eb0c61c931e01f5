import type { JSX } from 'preact';
import type { FunctionData } from '../../data.js';
import { useView, type Page } from '../model/view.js';
import { Code } from './code.js';
import { Details } from './details.js';
import { Graph } from './graph.js';
import { Lists } from './lists.js';
import { Picker } from './picker.js';
import { SearchBox } from './search-box.js';
import { Stages } from './stages.js';

export function App({ func, ...page }: Page & { func: FunctionData | undefined }): JSX.Element {
  const { index, state } = page;
  const view = useView(page, func?.listings[func.listingAt[state.stage]]);
  return (
    <>
      <header>
        <h1 title={index.file}>
          <bdi>{index.file}</bdi>
        </h1>
        {func && <Picker {...page} />}
        {view && <SearchBox {...view} />}
        <Stages {...page} />
      </header>
      {view ? (
        // Each function starts with its panes scrolled to the top.
        <main key={state.func}>
          <Graph {...view} />
          <Code {...view} />
          <Details {...view} />
          <Lists {...view} />
        </main>
      ) : (
        <main class="empty">
          <p>
            {func ? 'This function does not exist at this stage.' : 'The file defines no function.'}
          </p>
          {index.findings.map(({ severity, message, rule }) => (
            <p>{`${severity}: ${message} [${rule}]`}</p>
          ))}
        </main>
      )}
    </>
  );
}
