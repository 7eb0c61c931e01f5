import type { CommandDefinition } from '../command/definition.js';
import { check } from './check.js';
import { run } from './run.js';

/** By oclif's id. The two that builds run most are ready at once; the rest start when called. */
export const commandLoaders: ReadonlyMap<
  string,
  () => CommandDefinition | Promise<CommandDefinition>
> = new Map(
  Object.entries({
    run: () => run,
    check: () => check,
    explain: async () => (await import('./explain.js')).explain,
    view: async () => (await import('./view.js')).view,
    passes: async () => (await import('./passes.js')).passes,
    targets: async () => (await import('./targets.js')).targets,
    'new:pass': async () => (await import('./new-pass.js')).newPass,
  }),
);
