import { defineConfig, type Options } from 'tsup';

/**
 * Importing a built-in module evaluates all its getters, so `node:fs` alone would load streams and
 * readline on every run. This makes `getBuiltinModule` serve such imports, which evaluates none.
 */
const cheapBuiltins: Options = {
  removeNodeProtocol: false,
  // tsup would otherwise mark them external before the plugin sees them.
  noExternal: [/^node:/],
  esbuildPlugins: [
    {
      name: 'cheap-builtins',
      setup(build): void {
        build.onResolve({ filter: /^node:/ }, ({ path }) => ({ path, namespace: 'builtin' }));
        build.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
          contents: `module.exports = process.getBuiltinModule('${path}');`,
        }));
      },
    },
  ],
};

/** The same code as a script, whose bytecode the CLI can keep between runs. */
export const scriptBuild: Options = {
  format: 'cjs',
  target: 'node20',
  splitting: false,
  define: { 'import.meta.filename': '__filename' },
  removeNodeProtocol: false,
};

/** The build that every library package shares. Declarations are a separate, slower task. */
export function libraryBuild(
  entry: string[],
  { script = true, afterwards }: { script?: boolean; afterwards?: () => void } = {},
): ReturnType<typeof defineConfig> {
  return defineConfig(({ dts }) => [
    // The builds run at once, so this one must spare the other's files.
    {
      entry,
      format: 'esm',
      target: 'node20',
      clean: !dts && ['!*.cjs'],
      ...cheapBuiltins,
      onSuccess: async () => (dts ? undefined : afterwards?.()),
    },
    ...(script && !dts ? [{ entry, ...scriptBuild }] : []),
  ]);
}
