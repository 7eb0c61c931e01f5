import { join } from 'node:path';
import { ExitStatus, GpucError, runPipeline, selectFunctions, type Registry } from '@gpuc/ir';
import type * as Layout from '@hpcc-js/wasm-graphviz';
import { defineCommand } from '../command/definition.js';
import { inputRequestOf } from '../command/input-request.js';
import { inputFlags } from '../command/shared-flags.js';
import { refuseOverwrite, writeOutput } from '../files/write.js';
import { cliRoot } from '../installation.js';
import { importModule } from '../launch/loader.js';
import { showDiagnostics } from '../output/diagnostics.js';
import { renderHtml } from '../view/html.js';
import { Recorder } from '../view/recorder.js';

export const view = defineCommand({
  summary: "Make one offline page of a program's control flow, results and changes.",
  usage: '[--passes=PIPELINE] [FLAGS] FILE -o OUT.html',
  operands: [{ name: 'FILE', summary: 'A .ll, .mir or .s file, or - for stdin.' }],
  flags: {
    passes: {
      kind: 'value',
      valueName: 'PIPELINE',
      summary: "As for 'gpuc run'. By default, the installed analyses and checks.",
    },
    output: { kind: 'value', char: 'o', valueName: 'FILE', summary: 'Write the page here.' },
    function: { kind: 'value', valueName: 'NAME', summary: 'Show only this function.' },
    ...inputFlags,
  },

  async run(flags, [path]) {
    if (flags.output === undefined && process.stdout.isTTY) {
      throw new GpucError('usage', 'name the page to write with -o OUT.html');
    }
    refuseOverwrite('-o', flags.output, [path]);
    const request = await inputRequestOf(flags, path);
    const recorder = new Recorder(flags.function?.replace(/^@/, ''));
    const { status, diagnostics, module } = await runPipeline({
      ...request,
      passes: flags.passes ?? defaultPipeline(request.plugins),
      skipOtherLevels: flags.passes === undefined,
      emit: 'none',
      wants: { annotations: true },
      observer: recorder,
    });
    showDiagnostics(diagnostics);
    if (module === undefined) return ExitStatus.failed;
    // Refuses a name that no function has.
    selectFunctions(module, flags.function);
    const { Graphviz } = (await importModule('@hpcc-js/wasm-graphviz')) as typeof Layout;
    const graphviz = await Graphviz.load();
    const data = recorder.finish(request.input.name, module, (dot) => graphviz.dot(dot));
    writeOutput(flags.output ?? '-', renderHtml(data, join(cliRoot, 'dist')));
    return status;
  },
});

function defaultPipeline(registry: Registry): string {
  return [...new Set([...registry.names('explainers'), ...registry.names('checks')])].join(',');
}
