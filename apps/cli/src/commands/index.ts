import { Check } from './check.js';
import { Explain } from './explain.js';
import { Inspect } from './inspect.js';
import { Lsp } from './lsp.js';
import { NewPass } from './new-pass.js';
import { Passes } from './passes.js';
import { Rules } from './rules.js';
import { Run } from './run.js';
import { Targets } from './targets.js';
import { View } from './view.js';

/** By oclif's id. Every run loads them all, so a command imports what is heavy when it executes. */
export const commands = {
  run: Run,
  check: Check,
  explain: Explain,
  view: View,
  inspect: Inspect,
  rules: Rules,
  lsp: Lsp,
  passes: Passes,
  targets: Targets,
  'new:pass': NewPass,
};
