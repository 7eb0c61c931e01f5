import { element } from './dom.js';
import type { Scene } from './scene.js';

/** What a node takes over from the instructions in its block. */
const INHERITED_MARKS = /^(tag-divergent-(branch|loop)|finding-.*)$/;
/** Below this scale, names can't be read. */
const SMALLEST_FIT = 0.6;

/** The control-flow graph, which Graphviz laid out when the page was written. */
export class GraphPane {
  private svg: SVGSVGElement | undefined;
  private scale = 1;

  constructor(
    private readonly root: HTMLElement,
    onPick: (block: number) => void,
  ) {
    root.addEventListener('click', ({ target }) => {
      const node = (target as Element).closest('.node');
      if (node !== null) onPick(Number(node.id.slice('node-'.length)));
    });
  }

  show(scene: Scene): void {
    this.svg = scene.drawing === undefined ? undefined : parseDrawing(scene.drawing);
    if (this.svg === undefined) {
      const hint = `With ${scene.blocks.length} blocks, the graph is too large to draw.`;
      this.root.replaceChildren(element('p', 'hint', scene.blocks.length > 0 ? hint : ''));
      return;
    }
    this.root.replaceChildren(this.svg);
    scene.blocks.forEach(({ key, successors }, block) => {
      const inherited = scene.rows[block].flatMap((row) => scene.marksAt(row.key));
      const marks = new Set([
        ...scene.marksAt(key),
        ...inherited.filter((m) => INHERITED_MARKS.test(m)),
      ]);
      if (scene.rows[block].some(({ change }) => change !== 'kept')) marks.add('changed');
      this.find(`node-${block}`)?.classList.add(...marks);
      if (!marks.has('tag-divergent-branch')) return;
      for (const to of successors) this.find(`edge-${block}-${to}`)?.classList.add('divergent');
    });
    const fit = (this.root.clientWidth - 24) / this.svg.viewBox.baseVal.width;
    this.scale = Math.min(1.25, Math.max(SMALLEST_FIT, fit));
    this.zoom(1);
    this.find('node-0')?.scrollIntoView({ block: 'center', inline: 'center' });
  }

  zoom(factor: number): void {
    if (this.svg === undefined) return;
    this.scale *= factor;
    const { width, height } = this.svg.viewBox.baseVal;
    this.svg.setAttribute('width', String(width * this.scale));
    this.svg.setAttribute('height', String(height * this.scale));
  }

  highlight(selected: number | undefined, related: readonly number[]): void {
    this.svg?.querySelectorAll('.selected, .related').forEach((node) => {
      node.classList.remove('selected', 'related');
    });
    for (const block of related) this.find(`node-${block}`)?.classList.add('related');
    const node = this.find(`node-${selected}`);
    node?.classList.add('selected');
    node?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }

  private find(id: string): Element | undefined {
    return this.svg?.getElementById(id) ?? undefined;
  }
}

function parseDrawing(text: string): SVGSVGElement | undefined {
  const svg = new DOMParser().parseFromString(text, 'image/svg+xml').querySelector('svg');
  // Graphviz's titles would show its internal names as tooltips.
  svg?.querySelectorAll('title').forEach((title) => title.remove());
  return svg ?? undefined;
}
