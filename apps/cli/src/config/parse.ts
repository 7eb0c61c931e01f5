import { dirname, resolve } from 'node:path';
import {
  createSourceFile,
  decodeText,
  didYouMean,
  GpucError,
  wholeFile,
  type Location,
  type RuleLevel,
  type SourceFile,
} from '@gpuc/ir';
import { parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';
import { MOST_WORK_ITEMS } from '../command/read-options.js';
import { readBytes } from '../files/inputs.js';
import { LEVELS, type Config, type Section } from './config.js';

type Readers = { readonly [Key in keyof Section]-?: (node: Node) => Section[Key] };

/** Reads a `gpuc.config.json`. Throws a `GpucError` at the place of the first wrong key or value. */
export function readConfig(path: string): Config {
  const text = decodeText(readBytes({ path, name: path, size: 0 }))?.text;
  if (text === undefined) throw new GpucError('config', 'this is not text', wholeFile(path));
  return new ConfigReader(createSourceFile(path, text)).read();
}

class ConfigReader {
  private readonly folder: string;
  private readonly mentions: Config['mentions'][number][] = [];

  constructor(private readonly source: SourceFile) {
    this.folder = resolve(dirname(source.name));
  }

  read(): Config {
    const errors: ParseError[] = [];
    const root = parseTree(this.source.text, errors, { allowTrailingComma: true });
    if (root === undefined || errors.length > 0) {
      const reason = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, ' $&');
      throw this.fault(errors[0], `this is not JSON: ${reason.toLowerCase()}`);
    }
    const base = this.section(root, 'the configuration', ['$schema', 'overrides']);
    const list = this.entries(root, 'the configuration').find(([key]) => key.value === 'overrides');
    if (list && list[1].type !== 'array') throw this.wrong(list[1], 'a list of objects');
    const overrides = (list?.[1].children ?? []).map((node) => {
      const section = this.section(node, 'an override', ['files']);
      const files = this.entries(node, 'an override').find(([key]) => key.value === 'files');
      if (files === undefined) throw this.fault(node, "an override needs 'files'");
      return { ...section, files: this.strings(files[1], 'a glob') };
    });
    return { folder: this.folder, base, overrides, mentions: this.mentions };
  }

  private readonly readers: Readers = {
    rules: (node) => this.levels(node),
    ignore: (node) => this.strings(node, 'a glob'),
    baseline: (node) => resolve(this.folder, this.string(node, 'a path')),
    plugins: (node) => this.mentioned(node, 'plugin', "a path or a package's name"),
    mcpu: (node) => this.mentioned(node, 'chip', 'a chip', /^[\w.:+-]+$/),
    mattr: (node) =>
      this.strings(node, '+NAME or -NAME', /^\s*[+-]\w[\w.-]*(\s*,\s*[+-]\w[\w.-]*)*\s*$/),
    include: (node) => this.strings(node, 'a folder').map((path) => resolve(this.folder, path)),
    defsym: (node) => this.symbolSets(node, 'NAME=VALUE', /^[^=\s]+\s*=\s*\S/),
    define: (node) => this.symbolSets(node, 'NAME or NAME=VALUE', /^[A-Za-z_]/),
    workGroupSize: (node) => this.size(node),
  };

  private section(node: Node, subject: string, ownKeys: readonly string[]): Section {
    const known = [...Object.keys(this.readers), ...ownKeys];
    const values = this.entries(node, subject).flatMap(([key, value]) => {
      const name = String(key.value);
      if (!known.includes(name)) {
        const message = `${subject} has no key '${name}'${didYouMean(name, known)}`;
        throw this.fault(key, message, `its keys: ${known.join(', ')}`);
      }
      return ownKeys.includes(name) ? [] : [[name, this.readers[name as keyof Section](value)]];
    });
    return Object.fromEntries(values) as Section;
  }

  private levels(node: Node): Record<string, RuleLevel> {
    const levels = this.entries(node, "'rules'").map(([key, value]) => {
      const level = LEVELS.find((candidate) => candidate === value.value);
      if (level === undefined) throw this.wrong(value, '"off", "warning" or "error"');
      this.mentions.push({ kind: 'rule', name: String(key.value), location: this.placeOf(key) });
      return [String(key.value), level] as const;
    });
    return Object.fromEntries(levels);
  }

  /** An object or a list of strings is one set; a list of objects is several. */
  private symbolSets(node: Node, form: string, pattern: RegExp): string[][] {
    const items = node.type === 'array' ? (node.children ?? []) : [node];
    if (items.every((item) => item.type === 'string')) return [this.strings(node, form, pattern)];
    return items.map((item) => {
      if (item.type === 'array') return this.strings(item, form, pattern);
      if (item.type !== 'object')
        throw this.wrong(item, 'an object of symbols, or a list of those');
      return this.entries(item, 'a set of symbols').map(([key, value]) => {
        const text = this.valueText(value);
        const definition = `${String(key.value)}=${text}`;
        if (text === undefined) throw this.wrong(value, 'a number or a string');
        if (!pattern.test(definition)) throw this.fault(key, `'${definition}' is not ${form}`);
        return definition;
      });
    });
  }

  /** A plain integer keeps its digits, since a 64-bit value may not fit a double. */
  private valueText({ type, value, offset, length }: Node): string | undefined {
    const written = this.source.text.slice(offset, offset + length);
    if (type === 'number') return /^-?\d+$/.test(written) ? written : String(value);
    if (type === 'boolean') return String(Number(value));
    return type === 'string' ? String(value) : undefined;
  }

  private size(node: Node): string {
    const parts = node.type === 'array' ? (node.children ?? []) : [node];
    const text = parts.map((part) => String(part.value)).join(',');
    if (!/^[1-9]\d*(,[1-9]\d*){0,2}$/.test(text)) {
      throw this.wrong(node, 'a whole number from 1, or a list of up to three');
    }
    const items = text.split(',').reduce((product, count) => product * Number(count), 1);
    if (items <= MOST_WORK_ITEMS) return text;
    throw this.wrong(node, `at most ${MOST_WORK_ITEMS} work-items in all`);
  }

  private mentioned(node: Node, kind: 'chip' | 'plugin', what: string, pattern?: RegExp): string[] {
    const names = this.strings(node, what, pattern);
    const items = node.children ?? [node];
    names.forEach((name, i) =>
      this.mentions.push({ kind, name, location: this.placeOf(items[i]) }),
    );
    return names;
  }

  private strings(node: Node, what: string, pattern?: RegExp): string[] {
    if (node.type !== 'array') return [this.string(node, `${what}, or a list of those`, pattern)];
    return (node.children ?? []).map((item) => this.string(item, what, pattern));
  }

  private string(node: Node, what: string, pattern = /./): string {
    if (typeof node.value === 'string' && pattern.test(node.value)) return node.value;
    throw this.wrong(node, what);
  }

  private entries(node: Node, subject: string): [Node, Node][] {
    if (node.type !== 'object') throw this.fault(node, `${subject} must be an object`);
    const seen = new Set<unknown>();
    return (node.children ?? []).map(({ children: [key, value] = [] }) => {
      if (seen.has(key.value)) throw this.fault(key, `'${String(key.value)}' is given twice`);
      seen.add(key.value);
      return [key, value];
    });
  }

  private wrong(node: Node, expected: string): GpucError {
    let property = node.parent;
    while (property && property.type !== 'property') property = property.parent;
    const given = this.source.text.slice(node.offset, node.offset + node.length);
    const shown = given.length > 40 || given.includes('\n') ? `this ${node.type}` : given;
    const key = String(property?.children?.[0].value);
    return this.fault(node, `'${key}' takes ${expected}, not ${shown}`);
  }

  private fault(at: { offset: number }, message: string, note?: string): GpucError {
    return new GpucError('config', message, this.placeOf(at), note ? [{ message: note }] : []);
  }

  private placeOf({ offset }: { offset: number }): Location {
    return this.source.positionAt(offset);
  }
}
