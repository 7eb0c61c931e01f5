/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
// The URL holds the one state, and the whole page is drawn from it.
import { render } from 'preact';
import { loadFunction, readIndex } from './model/archive.js';
import { formatState, parseState, type Navigate, type State } from './model/state.js';
import { App } from './parts/app.js';
import './styles/theme.css';
import './styles/layout.css';
import './styles/code.css';
import './styles/graph.css';
import './styles/panel.css';

/** Browsers ignore a page that rewrites its URL as often as a held key repeats. */
const URL_DELAY = 150;

const index = readIndex();
let state = parseState(location.hash, index);
let pendingUrl: ReturnType<typeof setTimeout> | undefined;

function writeUrl(): void {
  clearTimeout(pendingUrl);
  history.replaceState(null, '', formatState(state, index));
}

const navigate: Navigate = (change, how = 'push') => {
  const next = { ...state, ...change };
  const url = formatState(next, index);
  if (how === 'push' && url !== formatState(state, index)) {
    writeUrl();
    history.pushState(null, '', url);
  }
  clearTimeout(pendingUrl);
  pendingUrl = setTimeout(writeUrl, URL_DELAY);
  void show(next);
};

/** Nothing is drawn until the function is unpacked, so no part of the page runs ahead of another. */
async function show(next: State): Promise<void> {
  state = next;
  const func = await loadFunction(next.func);
  if (state !== next) return;
  document.title = [index.functions.at(next.func)?.name ?? [], index.file, 'gpuc']
    .flat()
    .join(' · ');
  render(<App index={index} func={func} state={next} navigate={navigate} />, root);
}

const root = document.body.appendChild(document.createElement('div'));
root.id = 'app';
addEventListener('popstate', () => {
  clearTimeout(pendingUrl);
  void show(parseState(location.hash, index));
});
void show(state);
