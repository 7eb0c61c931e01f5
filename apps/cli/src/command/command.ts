import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from '@oclif/core';
import { ExitStatus, type Registry } from '@gpuc/ir';
import { Project } from '../config/project.js';
import type { SettingFlags } from '../config/settings.js';
import { diagnosticOf, usageError } from '../failure.js';
import { cliRoot } from '../installation.js';
import { showDiagnostics } from '../output/diagnostics.js';
import { pluginSearchOf } from '../plugins/discover.js';
import { respell } from './spelling.js';

/** The help's examples name real passes and chips, so they are data and not source. */
export const helpExamples = JSON.parse(
  readFileSync(join(cliRoot, 'help-examples.json'), 'utf8'),
) as Readonly<Record<string, Command.Example[]>>;

/** What oclif's parser throws. `args` holds the missing arguments, or the unexpected ones. */
interface ParseError extends Error {
  readonly args?: readonly (string | { readonly name: string })[];
}

/** A command of gpuc's own. Whatever goes wrong becomes a diagnostic and an exit status. */
export abstract class GpucCommand extends Command {
  /** Throws a `GpucError` for bad usage or input. */
  protected abstract execute(): Promise<ExitStatus>;

  /** The status is the `result` that `postrun` hooks get. */
  async run(): Promise<ExitStatus> {
    const status = await this.execute().catch((error: unknown) => this.fail(error));
    process.exitCode = status;
    return status;
  }

  protected override async init(): Promise<void> {
    // A plugin may throw from a timer or leave a promise rejected, where no caller can catch it.
    process.on('uncaughtException', (error) => process.exit(this.fail(error)));
    await super.init();
  }

  protected override parse: Command['parse'] = async (options) => {
    try {
      return await super.parse(options, respell(this.argv, this.ctor.flags));
    } catch (error) {
      this.parsed = true;
      throw error instanceof Error && 'oclif' in error ? usageError(reword(error)) : error;
    }
  };

  /** The configurations and plugins that go with the flags. */
  protected project(flags: SettingFlags): Project {
    return new Project(flags, pluginSearchOf(this.config, flags.plugin ?? []));
  }

  /** The plugins of the current folder, for a command that reads no file. */
  protected async registryHere(flags: SettingFlags): Promise<Registry> {
    const project = this.project(flags);
    await project.settingsFor('.');
    return project.registry();
  }

  private fail(error: unknown): ExitStatus {
    const diagnostic = diagnosticOf(error);
    const notes = diagnostic.notes ?? [
      { message: `see 'gpuc ${this.id?.replaceAll(':', ' ')} --help'` },
    ];
    showDiagnostics([diagnostic.rule === 'usage' ? { ...diagnostic, notes } : diagnostic]);
    return ExitStatus.failed;
  }
}

/** A diagnostic is one line, in lower case. */
function reword({ message, args = [] }: ParseError): string {
  const argument = args.at(0);
  if (typeof argument === 'string') return `unexpected argument '${argument}'`;
  if (argument !== undefined) return `${argument.name} is missing`;
  return message
    .replace(/\nSee more help.*/, '')
    .replace(/^Expected (--[\w-]+)=\0?(.*) to be one of: (.*)/s, "$1 takes one of $3, not '$2'")
    .replace(/^Flag (\S+) can only be specified once/, '$1 is given more than once')
    .replace(/^Flag (\S+) expects .*/, '$1 needs a value');
}
