import type { TargetSpec } from '@gpuc/ir';
import { parseTargetId } from '../../isa/chips.js';
import type { Origin } from '../expand/origin.js';
import { Cursor, StatementError } from '../syntax/cursor.js';
import { evaluate, evaluateConstant, type Lookup } from '../syntax/expression.js';
import type { Program } from './program.js';

/** Reads the lines between a directive and its `.end_` line. */
export interface BlockReader {
  readonly closer: string;
  /** Deals in bulk with what it can of a file from `start` on, and returns where it stopped. */
  takePlainLines(text: string, start: number): number;
  read(text: string, origin: Origin): void;
}

const METADATA =
  /^\.(?:amdgpu_(?:pal_|code_object_|runtime_)?metadata|amd_amdgpu_hsa_metadata|amdgpu_info)$/;

/** A line of metadata is read alone if it names a kernel, ends the block, or has a comment. */
const METADATA_CLUES = /\.kd|\.end_|\/[*/]|[#;]/g;
const PLAIN_FIELD = /\r?\n[ \t]*\.amdhsa_(\w+) (0|[1-9]\d{0,8})(?=\r?\n)/y;

/** Directives that bear neither on the code nor on what is known of it. */
const IGNORED = new RegExp(
  '^\\.(?:cfi_.*|cv_.*|file|loc|loc_label|ident|hidden|protected|internal|local|extern|comm|common|memtag|' +
    'addrsig(?:_sym)?|print|warning|line|symver|no_dead_strip|cg_profile|version|' +
    'pseudoprobe|lto_discard|lto_set_conditional|amdgpu_lds|amdgpu_hsa_(?:module|program)_global|' +
    'amdhsa_code_object_version|hsa_code_object_version|amd_amdgpu_pal_metadata|amdgpu_isa)$',
);

/** Handles a directive that says something of a symbol or the target. False if it is none. */
export function declare(program: Program, name: string, cursor: Cursor, lookup: Lookup): boolean {
  switch (name) {
    case '.globl':
    case '.global':
    case '.weak':
      do program.declare(cursor.name()).global = true;
      while (cursor.take(','));
      return true;
    case '.type':
      program.declare(cursor.name()).type = /func/i.test(cursor.rest()) ? 'function' : 'object';
      return true;
    case '.amdgpu_hsa_kernel':
      program.declare(cursor.name()).kernel = true;
      return true;
    case '.amdgcn_target':
    case '.amd_amdgpu_isa':
      state(program, parseTargetName(cursor.string()));
      return true;
    case '.hsa_code_object_isa':
      if (cursor.peek() !== 0) state(program, { cpu: readIsaVersion(cursor, lookup) });
      return true;
    default:
      return IGNORED.test(name);
  }
}

/** Splits `amdgcn-amd-amdhsa--gfx90a:xnack-` into its triple, chip and features. */
export function parseTargetName(name: string): TargetSpec {
  const match = /^(amdgcn-[^-]*-[^-]*)-[^-]*-(.*)$/.exec(name);
  if (match === null) {
    throw new StatementError(`expected a target like 'amdgcn-amd-amdhsa--gfx942', not '${name}'`);
  }
  return { triple: match[1], cpu: match[2] || undefined };
}

/** Records what the file says of its target. An unknown chip is an error at this line. */
export function state(program: Program, { triple, cpu }: TargetSpec): void {
  let id;
  try {
    id = parseTargetId(cpu ?? '');
  } catch (error) {
    throw error instanceof Error ? new StatementError(error.message, 'target') : error;
  }
  const { stated } = program;
  if (id.chip !== undefined && stated.cpu !== undefined && stated.cpu !== id.chip.name) {
    throw new StatementError(`the file names both ${stated.cpu} and ${id.chip.name}`, 'target');
  }
  program.stated = {
    ...stated,
    ...(triple !== undefined && { triple }),
    ...(id.chip !== undefined && { cpu: id.chip.name }),
    ...(id.features.length > 0 && { features: id.features.join(',') }),
  };
}

function readIsaVersion(cursor: Cursor, lookup: Lookup): string {
  const [major, minor, stepping] = [0, 1, 2].map(() => {
    cursor.take(',');
    return evaluateConstant(cursor, lookup);
  });
  // Version 2 of the format told xnack by an odd stepping.
  const even = major === 9n && minor === 0n && stepping < 8n ? stepping & ~1n : stepping;
  const name = `gfx${major}${minor}${even.toString(16)}`;
  return { gfx800: 'gfx802', gfx804: 'gfx803' }[name] ?? name;
}

/** A reader for the metadata that this directive opens, if it opens any. */
export function metadataReader(program: Program, name: string): BlockReader | undefined {
  if (!METADATA.test(name)) return undefined;
  const pieces: string[] = [];
  program.metadataBlocks.push(pieces);
  return {
    closer: `.end_${name.slice(1)}`,
    takePlainLines(text: string, start: number): number {
      METADATA_CLUES.lastIndex = start;
      if (!METADATA_CLUES.test(text)) return start;
      const end = Math.max(start, text.lastIndexOf('\n', METADATA_CLUES.lastIndex - 1) + 1);
      pieces.push(text.slice(start, end));
      return end;
    },
    read(text: string, { file, start }: Origin): void {
      const indentation = start - file.text.lastIndexOf('\n', start) - 1;
      pieces.push(`${' '.repeat(indentation)}${text}\n`);
      // Metadata is the only sign of a kernel whose descriptor is spelled as data.
      if (!text.includes('.kd')) return;
      const kernel = /\.symbol:\s*['"]?([^\s'"]+)\.kd\b/.exec(text)?.[1];
      if (kernel !== undefined) program.declare(kernel).kernel = true;
    },
  };
}

/** A reader for the fields of `.amdhsa_kernel` or `.amd_kernel_code_t`. */
export function descriptorReader(
  program: Program,
  kernel: string,
  closer: string,
  lookup: Lookup,
): BlockReader {
  const descriptor = new Map<string, number>();
  const openFields: string[] = [];
  Object.assign(program.declare(kernel), { kernel: true, descriptor, openFields });
  return {
    closer,
    takePlainLines(text: string, start: number): number {
      let at = (PLAIN_FIELD.lastIndex = start);
      for (let field; (field = PLAIN_FIELD.exec(text)); at = PLAIN_FIELD.lastIndex) {
        descriptor.set(field[1], Number(field[2]));
      }
      return at;
    },
    read(text: string): void {
      const cursor = new Cursor(text);
      if (cursor.peek() === 0) return;
      cursor.take('.amdhsa_');
      const key = cursor.name();
      cursor.take('=');
      const value = evaluate(cursor, lookup);
      if (value === undefined) openFields.push(key);
      else descriptor.set(key, Number(value));
    },
  };
}

/** The features that a kernel's descriptor settles, in `--mattr`'s spelling. */
export function featuresOf(descriptor: ReadonlyMap<string, number>): string[] {
  const features: string[] = [];
  const wave32 = descriptor.get('wavefront_size32') ?? descriptor.get('enable_wavefront_size32');
  if (wave32 !== undefined) features.push(wave32 ? '+wavefrontsize32' : '+wavefrontsize64');
  if (descriptor.get('tg_split')) features.push('+tgsplit');
  if (descriptor.get('workgroup_processor_mode') === 0) features.push('+cumode');
  return features;
}
