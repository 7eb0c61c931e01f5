import { extname } from 'node:path';
import { GpucError } from '../diagnostic.js';
import { llvmFormat } from '../llvm/index.js';
import { mirFormat } from '../mir/index.js';
import type { Module } from '../model/model.js';
import type { Format, ReadOptions, TextFormat } from '../plugin/format.js';
import type { Registry } from '../plugin/registry.js';
import { decodeText, plainUtf8, type Encoding } from '../source/encoding.js';
import { createSourceFile, wholeFile } from '../source/source-file.js';
import { blame, searchPlugins, type Found } from './search.js';

export interface Input {
  /** Its path, or any name for messages. The extension picks the format. */
  readonly name: string;
  readonly content: string | Uint8Array;
  /** Reads one part of a container's code, as `listContents` gives it. `content` is then not used. */
  readonly part?: () => Module;
}

export interface ReadInput {
  readonly module: Module;
  /** Undefined if the module's text can't replace the input, which was binary or preprocessed. */
  readonly encoding: Encoding | undefined;
}

/** The largest input, in bytes; a JavaScript string can't hold much more. */
export const MAX_INPUT_SIZE = 500 * 2 ** 20;

/** ASCII with zero bytes between its characters, after any byte-order mark. */
const WIDE_TEXT = /^[\0\xfe\xff]{0,7}(?:[\s!-~]\0{1,3}){8}/;

/** MIR comes first, since it embeds LLVM IR. */
const OWN_FORMATS: readonly TextFormat[] = [mirFormat, llvmFormat];

/** The extensions of the files that the installed formats read. */
export function readableExtensions(registry: Registry): string[] {
  return [...OWN_FORMATS.flatMap((format) => format.extensions), ...registry.names('extensions')];
}

/** Reads a file in the format that its name, or else its content, calls for. */
export async function readInput(
  registry: Registry,
  { name, content, part }: Input,
  options: ReadOptions = {},
): Promise<ReadInput> {
  if (part !== undefined) return { module: part(), encoding: undefined };
  const refuse = (message: string): GpucError => new GpucError('input', message, wholeFile(name));
  if (content.length > MAX_INPUT_SIZE) {
    throw refuse(`the file is larger than the limit of ${MAX_INPUT_SIZE / 2 ** 20} MiB`);
  }
  const decoded = typeof content === 'string' ? fromString(content) : decodeText(content);
  if (decoded === undefined) {
    const bytes = content as Uint8Array;
    const found = await searchPlugins(registry, 'formats', ({ formats = [] }) =>
      formats.filter((format) => format.binary === true).find((f) => f.recognises(bytes)),
    );
    if (found === undefined) throw refuse(whyNotText(bytes));
    const module = guarded(found, name, () => found.item.read(name, bytes, options));
    return { module, encoding: undefined };
  }

  const { text, encoding } = decoded;
  if (!/\S/.test(text)) throw refuse('the file is empty');
  const source = createSourceFile(name, text);
  const extension = extname(name).toLowerCase();
  const byName = await pluginFormatByExtension(registry, extension, text);
  const own =
    OWN_FORMATS.find((format) => format.extensions.includes(extension)) ??
    (byName ? undefined : OWN_FORMATS.find((format) => format.recognises(text)));
  if (own !== undefined) return { module: own.read(source, options), encoding };
  const found =
    byName ??
    (await searchPlugins(registry, 'formats', ({ formats = [] }) =>
      formats.filter(isText).find((format) => format.recognises(text)),
    ));
  if (found === undefined) {
    const known = readableExtensions(registry).join(', ');
    throw refuse(`neither the file's name nor its content shows its format; gpuc reads ${known}`);
  }
  const module = guarded(found, name, () => found.item.read(source, options));
  return { module, encoding: module.source.isDerived ? undefined : encoding };
}

function whyNotText(bytes: Uint8Array): string {
  const start = Buffer.from(bytes.subarray(0, 64)).toString('latin1');
  if (!WIDE_TEXT.test(start)) return 'this is binary data, in no format that gpuc reads';
  return 'this seems to be UTF-32, or UTF-16 that is cut short or lacks a byte-order mark; save it as UTF-8';
}

function fromString(content: string): { text: string; encoding: Encoding } {
  return content.startsWith('\uFEFF')
    ? { text: content.slice(1), encoding: { name: 'utf8', byteOrderMark: true } }
    : { text: content, encoding: plainUtf8 };
}

/** Where a plugin has several formats for one extension, the content picks among them. */
async function pluginFormatByExtension(
  registry: Registry,
  extension: string,
  text: string,
): Promise<Found<TextFormat> | undefined> {
  const source = registry.provider('extensions', extension);
  if (source === undefined) return undefined;
  const { formats = [] } = await registry.load(source);
  const named = formats.filter(isText).filter((format) => format.extensions.includes(extension));
  const item = named.slice(0, -1).find((format) => format.recognises(text)) ?? named.at(-1);
  return item && { item, source };
}

function isText(format: Format): format is TextFormat {
  return format.binary !== true;
}

function guarded({ item, source }: Found<Format>, name: string, read: () => Module): Module {
  try {
    return read();
  } catch (error) {
    throw blame(error, `format '${item.name}'`, source, wholeFile(name));
  }
}
