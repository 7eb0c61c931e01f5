import { defineConfig } from 'tsup';

/** The build that every library package shares. Declarations are a separate, slower task. */
export function libraryBuild(entry: string[]): ReturnType<typeof defineConfig> {
  return defineConfig(({ dts }) => ({
    entry,
    format: 'esm',
    target: 'node20',
    clean: !dts,
    removeNodeProtocol: false,
  }));
}
