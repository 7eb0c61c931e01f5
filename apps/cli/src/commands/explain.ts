import {
  ExitStatus,
  explain as explainValue,
  type ExplanationStep,
  type FunctionExplanation,
} from '@gpuc/ir';
import { defineCommand } from '../command/definition.js';
import { inputRequestOf } from '../command/input-request.js';
import { inputFlags } from '../command/shared-flags.js';
import { placeOf, showDiagnostics, splitAtColumn } from '../output/diagnostics.js';
import { versioned } from '../output/json.js';
import { stdout } from '../output/streams.js';
import { jsonText, painter, printable, type Paint } from '../output/text.js';

export const explain = defineCommand({
  summary: 'Say why a value is divergent, or rank the sources of divergence.',
  usage: '[FLAGS] FILE [VALUE]',
  operands: [
    { name: 'FILE', summary: 'A .ll, .mir or .s file, or - for stdin.' },
    { name: 'VALUE', summary: 'A value or register, as the file spells it.', optional: true },
  ],
  flags: {
    function: { kind: 'value', valueName: 'NAME', summary: 'Look only in this function.' },
    format: { kind: 'value', choices: ['text', 'json'], summary: 'The form of the answer.' },
    ...inputFlags,
  },

  async run(flags, operands) {
    const request = await inputRequestOf(flags, operands[0]);
    const value = operands.at(1);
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
  },
});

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
