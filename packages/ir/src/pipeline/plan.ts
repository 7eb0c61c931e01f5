import { GpucError } from '../diagnostic.js';
import type { Option, OptionSchema, OptionValues } from '../plugin/options.js';
import type { Pass } from '../plugin/pass.js';
import type { ProvidedPass, Registry } from '../plugin/registry.js';
import { didYouMean } from '../suggest.js';
import { parsePipeline, type PipelineElement } from './syntax.js';

export interface PipelineStep extends ProvidedPass {
  /** The step's name as the user sees it: `waitcnt`, `print<uniformity>`. */
  readonly label: string;
  readonly print: boolean;
  readonly options: OptionValues<OptionSchema>;
}

/** Finds a pipeline's passes and checks their options. Throws a `GpucError` for bad usage. */
export async function planPipeline(registry: Registry, pipeline: string): Promise<PipelineStep[]> {
  const steps: PipelineStep[] = [];
  for (const element of parsePipeline(pipeline)) {
    const { pass, source } = await registry.pass(element.name);
    const { print } = element;
    if (print && pass.print === undefined) {
      throw new GpucError('pipeline', `pass '${pass.name}' has nothing to print`);
    }
    const label = print ? `print<${pass.name}>` : pass.name;
    steps.push({ pass, source, label, print, options: resolveOptions(pass, element) });
  }
  return steps;
}

function resolveOptions(pass: Pass, { parameters }: PipelineElement): OptionValues<OptionSchema> {
  const schema = new Map(Object.entries(pass.options ?? {}));
  const values = new Map([...schema].map(([name, option]) => [name, option.default]));
  for (const { name, value } of parameters) {
    const option = schema.get(name);
    const negated = name.replace(/^no-/, '');
    if (option !== undefined) {
      values.set(name, parseValue(option, value, `option '${name}' of '${pass.name}'`));
    } else if (schema.get(negated)?.type === 'flag' && value === undefined) {
      values.set(negated, false);
    } else {
      const names = [...schema.keys()];
      const message = `pass '${pass.name}' has no option '${name}'${didYouMean(name, names)}`;
      const note = `its options: ${names.join(', ') || 'none'}`;
      throw new GpucError('pipeline', message, undefined, [{ message: note }]);
    }
  }
  return Object.fromEntries(values);
}

function parseValue(
  option: Option,
  text: string | undefined,
  subject: string,
): boolean | number | string {
  const expected = (what: string): GpucError =>
    new GpucError('pipeline', `${subject} takes ${what}${text ? `, not '${text}'` : ''}`);
  switch (option.type) {
    case 'flag':
      if (text === undefined || text === 'true' || text === '1') return true;
      if (text === 'false' || text === '0') return false;
      throw expected('no value, or true or false');
    case 'integer': {
      const { minimum = Number.MIN_SAFE_INTEGER, maximum = Number.MAX_SAFE_INTEGER } = option;
      const value = /^(-?\d+|0x[\da-f]+)$/i.test(text ?? '') ? Number(text) : NaN;
      if (value >= minimum && value <= maximum) return value;
      const from = option.minimum === undefined ? '' : ` from ${minimum}`;
      const upTo = option.maximum === undefined ? '' : ` up to ${maximum}`;
      throw expected(`a whole number${from}${upTo}`);
    }
    case 'string':
      if (text !== undefined && (option.choices?.includes(text) ?? true)) return text;
      throw expected(option.choices ? `one of ${option.choices.join(', ')}` : 'a value');
  }
}
