import { GpucError } from '../diagnostic.js';

/** One element of a pipeline such as `a,b<option=value;flag>,print<c>`. */
export interface PipelineElement {
  readonly name: string;
  /** Set for `print<name>`. */
  readonly print: boolean;
  readonly parameters: readonly { readonly name: string; readonly value?: string }[];
}

const ELEMENT = /\s*([\w.-]+)\s*(?:<([^<>]*)>)?\s*/y;
const PARAMETER = /^\s*([\w.-]+)\s*(?:=(.*))?$/s;

export function parsePipeline(text: string): PipelineElement[] {
  const fail = (offset: number, message: string): GpucError =>
    new GpucError('pipeline', message, {
      file: '--passes',
      line: 1,
      column: offset + 1,
      sourceLine: text.replace(/\s/g, ' '),
    });

  const elements: PipelineElement[] = [];
  if (text.trim() === '') return elements;
  for (let at = 0; ; at++) {
    const pattern = new RegExp(ELEMENT);
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    if (match === null) throw fail(at, "expected a pass's name");
    const [, name, list = ''] = match;
    const parameters = (list.trim() === '' ? [] : list.split(';')).map((parameter) => {
      const parts = PARAMETER.exec(parameter);
      if (parts === null) {
        throw fail(text.indexOf('<', at) + 1, "expected 'option' or 'option=value', joined by ';'");
      }
      return { name: parts[1], value: parts.at(2)?.trim() };
    });
    if (name !== 'print') elements.push({ name, print: false, parameters });
    else if (parameters.length > 0 && parameters[0].value === undefined) {
      elements.push({ name: parameters[0].name, print: true, parameters: parameters.slice(1) });
    } else throw fail(at, "'print' needs a pass's name, as in print<NAME>");

    at = pattern.lastIndex;
    if (at === text.length) return elements;
    if (text[at] === '<') throw fail(at, "this '<' has no matching '>'");
    if (text[at] !== ',') throw fail(at, "expected ',' between passes");
  }
}
