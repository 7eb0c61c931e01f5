// What a kernel tells the runtime: YAML in source and in version 2 objects, else MessagePack.
import type { ElfFile } from './elf-file.js';
import { library } from './libraries.js';
import { parsePrintedYaml } from './printed-yaml.js';

/** A kernel's entry in its file's metadata. */
export interface KernelMetadata {
  /**
   * Its numbers, under their keys without the dot: `kernarg_segment_size`, `vgpr_count`,
   * `max_flat_workgroup_size`. True and false are 1 and 0.
   */
  readonly fields: ReadonlyMap<string, number>;
  /** `.reqd_workgroup_size`: x, y and z. */
  readonly workGroupSize: readonly [number, number, number] | undefined;
  /** In order, hidden ones included. `kind` is `.value_kind`. */
  readonly arguments: readonly {
    readonly offset: number | undefined;
    readonly size: number | undefined;
    readonly kind: string;
  }[];
}

/** Finds a kernel's entry by its symbol's name. */
export type MetadataLookup = (kernel: string) => KernelMetadata | undefined;

type Entry = Readonly<Record<string, unknown>>;

const [NT_AMD_HSA_METADATA, NT_AMDGPU_METADATA] = [10, 32];

/** The later names of version 2's `CodeProps`. */
const RENAMED = new Map([
  ['KernargSegmentSize', 'kernarg_segment_size'],
  ['KernargSegmentAlign', 'kernarg_segment_align'],
  ['GroupSegmentFixedSize', 'group_segment_fixed_size'],
  ['PrivateSegmentFixedSize', 'private_segment_fixed_size'],
  ['WavefrontSize', 'wavefront_size'],
  ['NumSGPRs', 'sgpr_count'],
  ['NumVGPRs', 'vgpr_count'],
  ['MaxFlatWorkGroupSize', 'max_flat_workgroup_size'],
]);

/** `blocks` is read at the first look-up. */
export function metadataOfSource(blocks: readonly (readonly string[])[]): MetadataLookup {
  return lookupIn(() => blocks.map((pieces) => () => parseYaml(pieces.join(''))));
}

export function metadataOfObject(elf: ElfFile): MetadataLookup {
  return lookupIn(() =>
    [...elf.notes()].map(({ owner, type, content }) => (): unknown => {
      if (owner === 'AMD' && type === NT_AMD_HSA_METADATA) return parseYaml(content.toString());
      const isPacked = owner === 'AMDGPU' && type === NT_AMDGPU_METADATA;
      const limits = { maxArrayLength: content.length };
      return isPacked ? library('@msgpack/msgpack').decode(content, limits) : undefined;
    }),
  );
}

function lookupIn(documents: () => (() => unknown)[]): MetadataLookup {
  let entries: Map<string, Entry> | undefined;
  return (kernel) => {
    entries ??= new Map(documents().flatMap(entriesOf));
    const entry = entries.get(kernel);
    return entry && metadataOf(entry);
  };
}

function parseYaml(text: string): unknown {
  const printed = parsePrintedYaml(text);
  if (printed !== undefined) return printed;
  const { loadAll, FAILSAFE_SCHEMA } = library('js-yaml');
  // LLVM takes a tab for a space, and a repeated key's last value.
  const options = { schema: FAILSAFE_SCHEMA, json: true };
  return loadAll(text.replace(/[\t\0]/g, ' '), null, options).find(Boolean);
}

/** The code can be checked without its metadata, so a document that can't be read gives none. */
function entriesOf(parse: () => unknown): [string, Entry][] {
  let document: Entry;
  try {
    document = recordOf(parse());
  } catch {
    return [];
  }
  return listOf(document['amdhsa.kernels'] ?? document.Kernels).flatMap((item) => {
    const entry = recordOf(item);
    const name = entry['.symbol'] ?? entry.Name;
    return typeof name === 'string' ? [[name.replace(/\.kd$/, ''), entry] as [string, Entry]] : [];
  });
}

function metadataOf(entry: Entry): KernelMetadata {
  const fields = new Map<string, number>();
  for (const [key, stated] of Object.entries(recordOf(entry.CodeProps ?? entry))) {
    const [name, value] = [key[0] === '.' ? key.slice(1) : RENAMED.get(key), numberOf(stated)];
    if (name !== undefined && value !== undefined) fields.set(name, value);
  }
  const required = entry['.reqd_workgroup_size'] ?? recordOf(entry.Attrs).ReqdWorkGroupSize;
  const [x, y, z] = listOf(required).map(numberOf);
  return {
    fields,
    workGroupSize: x && y && z ? [x, y, z] : undefined,
    arguments: listOf(entry['.args'] ?? entry.Args)
      .map(recordOf)
      .map((argument) => {
        const kind = argument['.value_kind'] ?? argument.ValueKind;
        const [offset, size] = [argument['.offset'], argument['.size'] ?? argument.Size].map(
          numberOf,
        );
        return { offset, size, kind: typeof kind === 'string' ? kind : '' };
      }),
  };
}

function numberOf(value: unknown): number | undefined {
  if (typeof value === 'number' || typeof value === 'boolean') return Number(value);
  if (value === 'true' || value === 'false') return Number(value === 'true');
  return typeof value === 'string' && /^(?:\d+|0x[\da-f]+)$/i.test(value)
    ? Number(value)
    : undefined;
}

export function recordOf(value: unknown): Entry {
  return typeof value === 'object' && value !== null ? (value as Entry) : {};
}

export function listOf(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}
