import { Flags } from '@oclif/core';
import { ExitStatus } from '@gpuc/ir';
import { GpucCommand, helpExamples } from '../command/command.js';
import { batchFlags, configFlags, inputFlags, pluginFlags } from '../command/shared-flags.js';
import { textFlag } from '../command/flags.js';
import { usageError } from '../failure.js';

const { mtriple, mcpu, mattr, include, defsym, define } = inputFlags;

export class Lsp extends GpucCommand {
  static override summary = 'Serve an editor, through the Language Server Protocol.';
  static override description =
    "Shows what 'gpuc check' finds as you type, with quick fixes, hovers and hints. An editor starts it.";
  static override usage = 'lsp --stdio [FLAGS]';
  static override examples = helpExamples.lsp;
  static override flags = {
    stdio: Flags.boolean({ summary: 'Talk over the standard input and output.' }),
    // VS Code's client may add it. The protocol gives the same number.
    clientProcessId: textFlag({ helpValue: 'PID', summary: "The editor's process." }),
    ...{ mtriple, mcpu, mattr, include, defsym, define, rule: batchFlags.rule },
    'work-group-size': inputFlags['work-group-size'],
    baseline: textFlag({
      helpValue: 'FILE',
      summary: 'Leave out the findings that this file records.',
    }),
    ...pluginFlags,
    ...configFlags,
  };

  protected async execute(): Promise<ExitStatus> {
    const { flags } = await this.parse(Lsp);
    if (!flags.stdio) throw usageError('--stdio is missing; an editor starts this command');
    // Bad flags are refused before the editor is answered.
    this.project(flags);
    const { serveEditor } = await import('../editor/serve.js');
    serveEditor(() => this.project(flags), this.config.version, flags.config);
    return ExitStatus.clean;
  }
}
