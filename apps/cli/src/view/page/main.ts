import type { FunctionView, Key, ViewData } from '../data.js';
import { CodePane } from './code-pane.js';
import { describe, listFindings } from './details.js';
import { button, byId, element, fill } from './dom.js';
import { GraphPane } from './graph-pane.js';
import './page.css';
import { Scene } from './scene.js';

const ZOOM_STEP = 1.25;
const LEGEND = [
  ['tag-divergent', 'divergent value'],
  ['tag-divergent-branch', 'divergent branch'],
  ['tag-divergent-loop', 'divergent loop'],
  ['tag-wait', 'wait'],
  ['finding-error', 'finding'],
  ['added', '+ added'],
  ['removed', '− removed'],
] as const;

class Page {
  private readonly picker = byId('function') as HTMLSelectElement;
  private readonly code = new CodePane(byId('code'), (key) => this.select(key));
  private readonly graph = new GraphPane(byId('graph'), (block) => this.pickBlock(block));
  private stage: number;
  private scene: Scene | undefined;

  constructor(private readonly data: ViewData) {
    this.stage = data.stages.length - 1;
    const troubled = data.functions.findIndex(({ findings }) => findings.length > 0);
    fill(
      this.picker,
      data.functions.map((func) => element('option', '', labelOf(func))),
    );
    this.picker.selectedIndex = Math.max(0, troubled);
    this.picker.addEventListener('change', () => {
      byId('code').scrollTo(0, 0);
      this.show(this.stage);
    });
    byId('zoom-in').addEventListener('click', () => this.graph.zoom(ZOOM_STEP));
    byId('zoom-out').addEventListener('click', () => this.graph.zoom(1 / ZOOM_STEP));
    byId('file').textContent = data.file;
    document.title = `${data.file} · gpuc`;
    const stages = data.stages.map(({ name }, stage) => button('', () => this.show(stage), name));
    fill(byId('stages'), stages);
    fill(
      byId('legend'),
      LEGEND.map(([mark, text]) => element('span', `sample ${mark}`, text)),
    );
  }

  show(stage = this.stage): void {
    this.stage = stage;
    Array.from(byId('stages').children).forEach((tab, index) => {
      tab.setAttribute('aria-pressed', String(index === stage));
    });
    const { name, summary } = this.data.stages[stage];
    byId('summary').textContent = summary === '' ? name : `${name}: ${summary}`;
    const func = this.data.functions.at(this.picker.selectedIndex);
    const hint = func
      ? 'Click a coloured line to see why it is divergent, or what it waits for.'
      : 'The file defines no function.';
    fill(byId('details'), [element('p', 'hint', hint)]);
    if (func === undefined) return;
    this.scene = new Scene(this.data, func, stage);
    this.code.show(this.scene);
    this.graph.show(this.scene);
    fill(
      byId('findings'),
      listFindings(this.scene, (key) => this.jumpTo(key)),
    );
  }

  private pickBlock(index: number): void {
    if (this.scene !== undefined) this.jumpTo(this.scene.blocks[index].key);
  }

  private jumpTo(key: Key): void {
    this.select(key);
    this.code.reveal(key);
  }

  private select(key: Key): void {
    const { scene } = this;
    if (scene === undefined) return;
    const { nodes, related } = describe(scene, key, (cause) => this.code.reveal(cause));
    fill(byId('details'), nodes);
    this.code.highlight(key, related);
    const block = scene.row(key)?.block ?? scene.blocks.findIndex((other) => other.key === key);
    this.graph.highlight(
      block,
      related.flatMap((cause) => scene.row(cause)?.block ?? []),
    );
  }
}

function labelOf({ name, findings }: FunctionView): string {
  if (findings.length === 0) return name;
  return `${name} (${findings.length} ${findings.length === 1 ? 'finding' : 'findings'})`;
}

new Page(JSON.parse(byId('data').textContent) as ViewData).show();
