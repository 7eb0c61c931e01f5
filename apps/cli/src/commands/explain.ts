import { Flags } from '@oclif/core';
import {
  ExitStatus,
  explain as explainValue,
  type ExplanationStep,
  type FunctionExplanation,
} from '@gpuc/ir';
import { GpucCommand, helpExamples } from '../command/command.js';
import { operand, textFlag } from '../command/flags.js';
import { inputRequestOf } from '../command/input-request.js';
import { inputFlags } from '../command/shared-flags.js';
import { placeOf, showDiagnostics, splitAtColumn } from '../output/diagnostics.js';
import { versioned } from '../output/json.js';
import { stdout } from '../output/streams.js';
import { jsonText, painter, printable, type Paint } from '../output/text.js';

export class Explain extends GpucCommand {
  static override summary = 'Say why a value is divergent, or rank the sources of divergence.';
  static override usage = 'explain [FLAGS] FILE [VALUE]';
  static override examples = helpExamples.explain;
  static override args = {
    FILE: operand({ description: 'A .ll, .mir or .s file, or - for stdin.', required: true }),
    VALUE: operand({ description: 'A value or register, as the file spells it.' }),
  };
  static override flags = {
    function: textFlag({ helpValue: 'NAME', summary: 'Look only in this function.' }),
    format: Flags.option({
      options: ['text', 'json'] as const,
      summary: 'The form of the answer.',
    })(),
    ...inputFlags,
  };

  protected async execute(): Promise<ExitStatus> {
    const { args, flags } = await this.parse(Explain);
    const request = await inputRequestOf(flags, args.FILE, this.project(flags));
    const value = args.VALUE;
    const result = await explainValue({ ...request, value, function: flags.function });
    const { explanations, diagnostics } = result;
    if (flags.format === 'json') {
      stdout.write(jsonText(versioned({ file: request.input.name, value, ...result })));
      return ExitStatus.clean;
    }
    showDiagnostics(diagnostics);
    const paint = painter(stdout.hasColour);
    const texts = explanations.map((explanation) => renderExplanation(explanation, paint));
    stdout.write(texts.join('\n') || 'nothing to explain\n');
    return ExitStatus.clean;
  }
}

function renderExplanation(explanation: FunctionExplanation, paint: Paint): string {
  const heading = printable(`${explanation.function}: ${explanation.heading}`);
  const steps = explanation.steps.map((step) => renderStep(step, paint));
  return `${paint('bold', heading)}\n${steps.join('')}`;
}

function renderStep({ kind, message, location, origin }: ExplanationStep, paint: Paint): string {
  const text = printable(origin === undefined ? message : `${message} (from ${origin})`);
  const code = splitAtColumn(location).join('').trim();
  const excerpt = code ? `    ${paint('dim', printable(code))}\n` : '';
  return `${placeOf(location)}: ${paint('cyan', `${kind}:`)} ${text}\n${excerpt}`;
}
