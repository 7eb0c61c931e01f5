import type { Func, Module } from '@gpuc/ir';

/** Every function's control-flow graph, as one Graphviz graph with a cluster for each. */
export function renderDot(module: Module): string {
  const clusters = module.functions.flatMap((func, index) => [
    `  subgraph cluster_${index} {`,
    `    label=${quote(func.name)};`,
    ...graphStatements(func, `f${index}b`, () => '').map((statement) => `    ${statement}`),
    '  }',
  ]);
  return [`digraph ${quote(module.source.name)} {`, `  ${NODE_STYLE}`, ...clusters, '}\n'].join(
    '\n',
  );
}

/** One function's graph, with the ids by which the page finds nodes and edges. */
export function renderPageDot(func: Func): string {
  const statements = graphStatements(func, 'b', (id) => `id="${id}"`);
  const settings = 'bgcolor=transparent; nodesep=0.25; ranksep=0.3; edge [arrowsize=0.7];';
  return `digraph { ${settings} ${NODE_STYLE} ${statements.join(' ')} }`;
}

const NODE_STYLE = 'node [shape=box, style=rounded, fontname=Courier, fontsize=11, height=0.3];';

function graphStatements(func: Func, prefix: string, identify: (id: string) => string): string[] {
  const withAttributes = (subject: string, ...attributes: string[]): string => {
    const list = attributes.filter(Boolean).join(', ');
    return list === '' ? `${subject};` : `${subject} [${list}];`;
  };
  const nodes = func.blocks.map(({ index, name }) =>
    withAttributes(`${prefix}${index}`, `label=${quote(name)}`, identify(`node-${index}`)),
  );
  const edges = func.graph.successors.flatMap((targets, from) =>
    targets.map((to) =>
      withAttributes(`${prefix}${from} -> ${prefix}${to}`, identify(`edge-${from}-${to}`)),
    ),
  );
  return [...nodes, ...edges];
}

/** Graphviz reads escapes and entities in a label; a name must stay the text that it is. */
function quote(text: string): string {
  const escaped = text.replace(/["\\]/g, '\\$&').replaceAll('&', '&amp;');
  return `"${escaped.replace(/\p{Cc}/gu, ' ')}"`;
}
