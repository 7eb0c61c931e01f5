import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  Args,
  Command,
  Errors,
  Flags,
  run,
  settings,
  type Hook,
  type Interfaces,
} from '@oclif/core';
import { didYouMean, ExitStatus } from '@gpuc/ir';
import type { CommandDefinition, FlagDefinition } from './command/definition.js';
import { execute } from './command/execute.js';
import { commandLoaders } from './commands/index.js';
import { cliRoot } from './installation.js';
import { showDiagnostics } from './output/diagnostics.js';

/** The help's examples name real passes and chips, so they are data and not source. */
const examples = JSON.parse(readFileSync(join(cliRoot, 'help-examples.json'), 'utf8')) as Record<
  string,
  Command.Example[]
>;

/** gpuc's commands as oclif's, by id. package.json points oclif here. */
export const commands: Record<string, typeof Command> = {};
for (const [id, load] of commandLoaders) commands[id] = toOclifCommand(id, await load());

export const commandNotFound: Hook.CommandNotFound = ({ id, config }) => {
  // oclif joins every word up to the first flag into the id.
  const words = id.split(':');
  const typed = words.slice(0, config.findTopic(words[0]) ? 2 : 1).join(' ');
  const known = config.commandIDs.map((candidate) => candidate.replaceAll(':', ' '));
  const message = `unknown command '${typed}'${didYouMean(typed, known)}`;
  const notes = [{ message: "see 'gpuc --help'" }];
  showDiagnostics([{ severity: 'error', rule: 'usage', message, notes }]);
  return Errors.exit(ExitStatus.failed);
};

export async function runOclif(argv: readonly string[]): Promise<void> {
  settings.enableAutoTranspile = false;
  settings.debug = Boolean(process.env.GPUC_DEBUG);
  try {
    await run([...argv], { root: cliRoot });
  } catch (error) {
    // oclif's own statuses include 1, which here means that hazards were found.
    const failure = error as Errors.CLIError;
    if (failure.oclif?.exit !== 0) failure.oclif = { exit: ExitStatus.failed };
    await Errors.handle(failure);
  }
}

function toOclifCommand(id: string, definition: CommandDefinition): typeof Command {
  const name = id.replaceAll(':', ' ');
  const operands = definition.operands.map(({ name, summary, optional }) => [
    name,
    Args.string({ description: summary, required: !optional }),
  ]);
  const flags = Object.entries(definition.flags).map(([name, flag]) => [name, toOclifFlag(flag)]);
  return class extends Command {
    static override summary = definition.summary;
    static override description = definition.description;
    static override usage = `${name} ${definition.usage}`;
    static override examples = examples[id];
    static override args = Object.fromEntries(operands) as Interfaces.ArgInput;
    static override flags = Object.fromEntries(flags) as Interfaces.FlagInput;

    async run(): Promise<void> {
      this.parsed = true;
      process.exitCode = await execute(name, definition, this.argv);
    }
  };
}

function toOclifFlag(flag: FlagDefinition): Interfaces.FlagInput[string] {
  const shared = { summary: flag.summary, char: flag.char, helpGroup: flag.group };
  if (flag.kind === 'switch') return Flags.boolean(shared);
  const helpValue = flag.choices?.join('|') ?? flag.valueName;
  const option = Flags.string({ ...shared, helpValue });
  return { ...option, multiple: flag.kind === 'list' };
}
