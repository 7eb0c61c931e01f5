/** One thing that llc's assembly tells the loader about a kernel or a module. */
export interface Field {
  /** A kernel's or function's name; empty for the module. */
  readonly owner: string;
  readonly name: string;
  readonly value: string;
  /** Where the value starts in the assembly. */
  readonly offset: number;
}

const DESCRIPTOR = /^\s*\.amdhsa_kernel (.+)\n([^]*?)^\s*\.end_amdhsa_kernel/dgm;
const METADATA = /^\s*\.amdgpu_metadata\n([^]*?)^\s*\.end_amdgpu_metadata/dgm;
const PAL_METADATA = /^\s*\.amdgpu_pal_metadata\n([^]*?)^\s*\.end_amdgpu_pal_metadata/dgm;
const KERNEL_CODE = /^\s*\.amd_kernel_code_t\n([^]*?)^\s*\.end_amd_kernel_code_t/dgm;
const CONFIG = /^\t\.section\t\.AMDGPU\.config.*\n((?:\t\.long\t.*\n)+)/dgm;
const FRAME_SYMBOL =
  /^\t\.set (.+)\.(private_seg_size|has_dyn_sized_stack|has_recursion|(?:max_)?num_named_barrier), (.*)/dgm;
const MODULE_DIRECTIVE = /^\t(\.amdgcn_target|\.amdhsa_code_object_version) (.*)/dgm;
const USER_SGPR_COMMENT = /^; (COMPUTE_PGM_RSRC2:USER_SGPR): (.*)/dgm;
/** Mesa's registers that hold register counts, and its two that count spills. */
const CONFIG_NAMES: readonly (readonly [RegExp, string])[] = [
  [/^b([0-5]28|848)$/, 'PGM_RSRC1'],
  [/^b([0-5]2c|84c)$/, 'PGM_RSRC2'],
  [/^4$/, '.sgpr_spill_count'],
  [/^8$/, '.vgpr_spill_count'],
];

interface Piece {
  readonly text: string;
  readonly offset: number;
}

/** The kernel descriptors and metadata in llc's assembly, for the HSA, PAL and Mesa runtimes. */
export function descriptorFields(assembly: string): Field[] {
  const all = (pattern: RegExp): RegExpExecArray[] => [...assembly.matchAll(pattern)];
  const holderOf = ({ index }: RegExpExecArray): string =>
    functionNameAt(assembly, assembly.lastIndexOf('\t.type\t', index));
  return [
    ...all(MODULE_DIRECTIVE).map((match) => fieldOf('', match[1], group(match, 2))),
    ...all(FRAME_SYMBOL).map((match) => fieldOf(match[1], match[2], group(match, 3))),
    ...all(DESCRIPTOR).flatMap((match) => pairs(match[1], group(match, 2), /(\.\w+) (.*)/dg)),
    ...all(METADATA).flatMap((match) => metadataFields(group(match, 1))),
    ...all(PAL_METADATA).flatMap((match) => palFields(group(match, 1))),
    ...all(USER_SGPR_COMMENT).map((match) => fieldOf(holderOf(match), match[1], group(match, 2))),
    ...all(KERNEL_CODE).flatMap((match) =>
      pairs(holderOf(match), group(match, 1), /(\w+) = (.*)/dg),
    ),
    ...all(CONFIG).flatMap((match) => {
      const owner = functionNameAt(assembly, assembly.indexOf('\t.type\t', match.index));
      return pairs(owner, group(match, 1), /\.long\t(.*)\n\t\.long\t(.*)/dg).map(nameRegister);
    }),
  ];
}

function group(match: RegExpExecArray, index: number, base = 0): Piece {
  return { text: match[index], offset: base + (match.indices?.[index]?.[0] ?? 0) };
}

function fieldOf(owner: string, name: string, { text, offset }: Piece): Field {
  return { owner, name, value: text, offset };
}

/** `pattern` captures a name and then a value. */
function pairs(owner: string, { text, offset }: Piece, pattern: RegExp): Field[] {
  return [...text.matchAll(pattern)].map((pair) => fieldOf(owner, pair[1], group(pair, 2, offset)));
}

function functionNameAt(assembly: string, typeDirective: number): string {
  return assembly.slice(typeDirective + '\t.type\t'.length, assembly.indexOf(',', typeDirective));
}

function nameRegister(field: Field): Field {
  const address = Number(field.name).toString(16);
  const known = CONFIG_NAMES.find(([pattern]) => pattern.test(address));
  return { ...field, name: known?.[1] ?? `register 0x${address}` };
}

/** A value takes in the deeper lines below its key, so a kernel's arguments are one field. */
function metadataFields(yaml: Piece): Field[] {
  return pairs('', yaml, /^([a-z][\w.]*): *(.*(?:\n .*)*)/dgm).flatMap((section) => {
    if (section.name !== 'amdhsa.kernels') return [section];
    return [...section.value.matchAll(/^ {2}- .*(?:\n {4}.*)*/dgm)].flatMap((kernel) => {
      const name = /^ {4}\.name: +(.*)/m.exec(kernel[0])?.[1] ?? '';
      const keys = /^ {2}[- ] (\.\w+): *(.*(?:\n {6}.*)*)/dgm;
      return pairs(name, group(kernel, 0, section.offset), keys);
    });
  });
}

/** A field's owner is the path of keys that leads to it. */
function palFields(yaml: Piece): Field[] {
  const path: { readonly column: number; readonly name: string }[] = [];
  return [...yaml.text.matchAll(/^([ -]*)('.*'|[^\s:]+): *(.*)/dgm)].map((line) => {
    const column = line[1].length;
    while ((path.at(-1)?.column ?? -1) >= column) path.pop();
    const owner = path.map(({ name }) => name).join('/');
    path.push({ column, name: line[2] });
    return fieldOf(owner, line[2], group(line, 3, yaml.offset));
  });
}
