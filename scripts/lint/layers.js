import { dirname, relative, resolve, sep } from 'node:path';

/**
 * Holds the order of a package's folders: each imports only from itself and from those listed
 * before it. A layer that ends in `/*` has parts that do not import each other. Files directly
 * under `root` come last.
 */
export const layers = {
  meta: {
    type: 'problem',
    schema: [{ type: 'object', required: ['root', 'order'] }],
    messages: {
      order: "'{{from}}' may not import '{{to}}': see the layers in docs/architecture.md.",
      unlisted: "'{{from}}' is not among the layers in eslint.config.js.",
    },
  },
  create(context) {
    const [{ root, order }] = context.options;
    const placeOf = (path) => {
      const [folder, part] = relative(root, path).split(sep);
      if (part === undefined) return { name: 'the top level', rank: order.length };
      const split = order.indexOf(`${folder}/*`);
      return split < 0
        ? { name: folder, rank: order.indexOf(folder) }
        : { name: `${folder}/${part}`, rank: split };
    };
    const from = placeOf(context.filename);
    if (from.rank < 0) {
      return {
        Program: (node) =>
          context.report({ node, messageId: 'unlisted', data: { from: from.name } }),
      };
    }
    return {
      'ImportDeclaration, ImportExpression, ExportAllDeclaration, ExportNamedDeclaration'({
        source,
      }) {
        if (typeof source?.value !== 'string' || !source.value.startsWith('.')) return;
        const to = placeOf(resolve(dirname(context.filename), source.value));
        if (to.rank < from.rank || to.name === from.name) return;
        context.report({
          node: source,
          messageId: 'order',
          data: { from: from.name, to: to.name },
        });
      },
    };
  },
};
