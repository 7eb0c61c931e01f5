import { Flags } from '@oclif/core';
import { didYouMean, ExitStatus, GpucError, ruleCatalog } from '@gpuc/ir';
import { GpucCommand, helpExamples } from '../command/command.js';
import { operand } from '../command/flags.js';
import { configFlags, pluginFlags } from '../command/shared-flags.js';
import { versioned } from '../output/json.js';
import { stdout } from '../output/streams.js';
import { jsonText, painter, printable } from '../output/text.js';

export class Rules extends GpucCommand {
  static override summary = 'List the rules, or explain one with a faulty and a mended example.';
  static override usage = 'rules [FLAGS] [NAME]';
  static override examples = helpExamples.rules;
  static override args = {
    NAME: operand({ description: "The rule, as in a diagnostic's brackets." }),
  };
  static override flags = {
    format: Flags.option({
      options: ['text', 'json', 'markdown'] as const,
      summary: 'The form of the answer.',
    })(),
    ...pluginFlags,
    ...configFlags,
  };

  protected async execute(): Promise<ExitStatus> {
    const { args, flags } = await this.parse(Rules);
    const catalog = (await ruleCatalog(await this.registryHere(flags))).rules;
    const rules = [...catalog.values()]
      .filter(({ name }) => name === (args.NAME ?? name))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
    if (args.NAME !== undefined && rules.length === 0) {
      const message = `there is no rule '${args.NAME}'${didYouMean(args.NAME, catalog.keys())}`;
      throw new GpucError('usage', message, undefined, [{ message: "see 'gpuc rules'" }]);
    }
    const { ruleList, ruleReference, ruleText } = await import('../output/rules.js');
    const paint = painter(stdout.hasColour);
    if (flags.format === 'json') stdout.write(jsonText(versioned({ rules })));
    else if (flags.format === 'markdown') stdout.write(printable(ruleReference(rules)));
    else stdout.write(args.NAME === undefined ? ruleList(rules, paint) : ruleText(rules[0], paint));
    return ExitStatus.clean;
  }
}
