import type { Func, Module } from '@gpuc/ir';

/** Every function's control-flow graph, as one Graphviz graph with a cluster for each. */
export function renderDot(module: Module): string {
  const clusters = module.functions.flatMap((func, index) => [
    `  subgraph cluster_${index} {`,
    `    label=${quote(func.name)};`,
    ...graphStatements(func, `f${index}b`).map((statement) => `    ${statement}`),
    '  }',
  ]);
  return [`digraph ${quote(module.source.name)} {`, `  ${NODE_STYLE}`, ...clusters, '}\n'].join(
    '\n',
  );
}

const NODE_STYLE = 'node [shape=box, style=rounded, fontname=Courier, fontsize=11, height=0.3];';

function graphStatements(func: Func, prefix: string): string[] {
  const nodes = func.blocks.map(({ index, name }) => `${prefix}${index} [label=${quote(name)}];`);
  const edges = func.graph.successors.flatMap((targets, from) =>
    targets.map((to) => `${prefix}${from} -> ${prefix}${to};`),
  );
  return [...nodes, ...edges];
}

/** Graphviz reads escapes and entities in a label; a name must stay the text that it is. */
function quote(text: string): string {
  const escaped = text.replace(/["\\]/g, '\\$&').replaceAll('&', '&amp;');
  return `"${escaped.replace(/\p{Cc}/gu, ' ')}"`;
}
