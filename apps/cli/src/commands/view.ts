import { join } from 'node:path';
import {
  ExitStatus,
  GpucError,
  planPipeline,
  runPipeline,
  selectFunctions,
  type Registry,
} from '@gpuc/ir';
import { GpucCommand, helpExamples } from '../command/command.js';
import { operand, textFlag } from '../command/flags.js';
import { inputRequestOf } from '../command/input-request.js';
import { inputFlags, loweringFlags } from '../command/shared-flags.js';
import { refuseOverwrite, writeOutput } from '../files/write.js';
import { cliRoot } from '../installation.js';
import { showDiagnostics } from '../output/diagnostics.js';
import { stderr } from '../output/streams.js';
import { counted } from '../output/text.js';

export class View extends GpucCommand {
  static override summary =
    "Make one offline page of a program's control flow, results and changes.";
  static override usage = 'view [--passes=PIPELINE] [FLAGS] FILE -o OUT.html';
  static override examples = helpExamples.view;
  static override args = {
    FILE: operand({ description: 'A .ll, .mir or .s file, or - for stdin.', required: true }),
  };
  static override flags = {
    passes: textFlag({
      helpValue: 'PIPELINE',
      summary: "As for 'gpuc run'. By default, the installed analyses and checks.",
    }),
    output: textFlag({ char: 'o', helpValue: 'FILE', summary: 'Write the page here.' }),
    function: textFlag({ helpValue: 'NAME', summary: 'Show only this function.' }),
    ...loweringFlags,
    ...inputFlags,
  };

  protected async execute(): Promise<ExitStatus> {
    const { args, flags } = await this.parse(View);
    if (flags.output === undefined && process.stdout.isTTY) {
      throw new GpucError('usage', 'name the page to write with -o OUT.html');
    }
    refuseOverwrite('-o', flags.output, [args.FILE]);
    const request = await inputRequestOf(flags, args.FILE, this.project(flags));
    const { Recorder } = await import('../view/record/recorder.js');
    const { renderHtml } = await import('../view/html.js');
    const { plugins, input } = request;
    const passes = flags.passes ?? defaultPipeline(plugins);
    const recorder = new Recorder({
      input,
      only: flags.function?.replace(/^@/, ''),
      pipeline: await planPipeline(plugins, passes),
      measures: await planPipeline(plugins, plugins.names('measures').join(',')),
    });
    const { status, diagnostics, module } = await runPipeline({
      ...request,
      passes,
      skipOtherLevels: flags.passes === undefined,
      emit: 'none',
      wants: { annotations: true, remarks: true },
      observer: recorder,
      onInclude(path): void {
        request.onInclude?.(path);
        recorder.sources.addIncluded(path);
      },
    });
    showDiagnostics(diagnostics.filter((diagnostic) => !recorder.omitted.has(diagnostic)));
    if (module === undefined) return ExitStatus.failed;
    // Refuses a name that no function has.
    selectFunctions(module, flags.function);
    const { index, functions } = recorder.finish();
    if (index.omitted > 0) {
      stderr.write(`${counted(index.omitted, 'finding')} in other functions not shown\n`);
    }
    writeOutput(flags.output ?? '-', renderHtml(index, functions, join(cliRoot, 'dist')));
    return status;
  }
}

function defaultPipeline(registry: Registry): string {
  return [...new Set([...registry.names('explainers'), ...registry.names('checks')])].join(',');
}
