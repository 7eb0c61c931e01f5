import type { Key } from '../data.js';
import { element, fill } from './dom.js';
import type { Row, Scene } from './scene.js';

const SIGNS = { kept: ' ', added: '+', removed: '−' } as const;

/** The function's text. Rows are picked by a click, or by the arrow keys. */
export class CodePane {
  private readonly nodes = new Map<Key, HTMLElement>();
  private order: Key[] = [];
  private selected: Key | undefined;
  private marked: HTMLElement[] = [];

  constructor(
    private readonly root: HTMLElement,
    private readonly onPick: (key: Key) => void,
  ) {
    root.addEventListener('click', ({ target }) => {
      const key = (target as Element).closest<HTMLElement>('[data-key]')?.dataset.key;
      if (key !== undefined) onPick(Number(key));
    });
    root.addEventListener('keydown', (event) => this.step(event));
  }

  show(scene: Scene): void {
    this.nodes.clear();
    const blocks = scene.blocks.map((block, index) => {
      const targets = block.successors.map((successor) => scene.blocks[successor].name).join(', ');
      const heading = element('div', 'block-name', block.name);
      if (targets !== '') heading.append(element('span', 'muted', `  → ${targets}`));
      this.register(heading, block.key, scene);
      const rows = scene.rows[index].map((row) => this.renderRow(row, scene));
      return fill(element('div', 'block'), [heading, ...rows]);
    });
    const absent = element('p', 'hint', 'This function does not exist at this stage.');
    fill(this.root, blocks.length > 0 ? blocks : [absent]);
    this.order = [...this.nodes.keys()];
    this.selected = undefined;
  }

  highlight(selected: Key | undefined, related: readonly Key[]): void {
    this.selected = selected;
    for (const node of this.marked) node.classList.remove('selected', 'related');
    this.marked = [selected ?? -1, ...related].flatMap((key) => this.nodes.get(key) ?? []);
    for (const node of this.marked) node.classList.add('related');
    this.nodes.get(selected ?? -1)?.classList.add('selected');
  }

  reveal(key: Key, block: ScrollLogicalPosition = 'center'): void {
    const { scrollLeft } = this.root;
    this.nodes.get(key)?.scrollIntoView({ block });
    this.root.scrollLeft = scrollLeft;
  }

  private renderRow({ key, sourceLine, text, change }: Row, scene: Scene): HTMLElement {
    const number = element('span', 'number', change === 'added' ? '' : String(sourceLine));
    const sign = element('span', 'sign', SIGNS[change]);
    const node = element('div', `row ${change}`, number, sign, element('span', 'text', text));
    return this.register(node, key, scene);
  }

  private register(node: HTMLElement, key: Key, scene: Scene): HTMLElement {
    node.dataset.key = String(key);
    node.classList.add(...scene.marksAt(key));
    this.nodes.set(key, node);
    return node;
  }

  private step(event: KeyboardEvent): void {
    const distance = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (distance === undefined) return;
    event.preventDefault();
    const key = this.order[this.order.indexOf(this.selected ?? -1) + distance] as Key | undefined;
    if (key === undefined) return;
    this.onPick(key);
    this.reveal(key, 'nearest');
  }
}
