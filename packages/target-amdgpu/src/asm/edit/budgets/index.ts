/**
 * Makes descriptors and metadata follow edits that name higher registers than their function did.
 * A kernel that names a register it was not given reads zeros or another wave's, so where the
 * counts can't be raised, the edits are refused.
 */
import { GpucError } from '@gpuc/ir';
import { sgprsPerBlock, sharesVgprFile, vgprsPerBlock } from '../../../isa/descriptor.js';
import { fieldOf } from '../../../isa/launch.js';
import { mostVgprs } from '../../../isa/register-limits.js';
import { extraSgprs } from '../../../isa/syntax-facts.js';
import type { CodeFunction } from '../../function.js';
import type { CodeModule } from '../../module.js';
import type { AsmFunction } from '../../types.js';
import { descriptorCounts, metadataCounts, symbolCounts, type Counts } from './counts.js';
import { greater, growthOf, NO_NEEDS, type Growth, type Needs } from './needs.js';
import { raiseDescriptors, raiseMetadata, raiseSymbols, writtenFields } from './raise.js';

type Reader = (text: string) => CodeModule;

/** The other ways in which a file states register counts. */
const OTHER_COUNTS = /\.(?:amd_)?amdgpu_pal_metadata|\.AMDGPU\.config|\.amd_kernel_code_t/;
/** The fields that each need bears on, and the symbol of LLVM's that they may be worked out from. */
const FOLLOWED: readonly (readonly [keyof Needs, string, string])[] = [
  ['v', 'next_free_vgpr', 'num_vgpr'],
  ['v', 'accum_offset', 'num_vgpr'],
  ['a', 'next_free_vgpr', 'num_agpr'],
  ['s', 'next_free_sgpr', 'numbered_sgpr'],
  ['vcc', 'reserve_vcc', 'uses_vcc'],
];

/** `text` is the module's edited text. Throws a `GpucError` if a count can't follow. */
export function withBudgets(module: CodeModule, text: string, read: Reader): string {
  const grown = module.functions.flatMap((func) => growthOf(func) ?? []);
  if (grown.length === 0) return text;
  for (const growth of grown) {
    if (hasDescriptor(growth.func)) requireNoOverlap(growth);
    else requireFit(growth, text);
  }
  const needs = needsByKernel(module, grown);
  const symbols = [...grown.map((each) => [each.func, each.needs] as const), ...needs].flatMap(
    ([func, each]) => [...symbolCounts(func.name, each)],
  );
  const followed = raiseSymbols(text, new Map(symbols));
  if (needs.size === 0) return followed;
  requireOpenFieldsToFollow(needs, followed);
  // A field that is worked out from those symbols has followed already.
  const { descriptors, metadata } = shortfallIn(read(followed), needs);
  const raised = raiseMetadata(raiseDescriptors(followed, descriptors), metadata);
  const output = read(raised);
  const left = shortfallIn(output, needs);
  for (const [kernel, each] of needs) {
    const { name } = kernel;
    const [field] = [...(left.descriptors.get(name) ?? []), ...(left.metadata.get(name) ?? [])];
    if (field !== undefined) {
      const why = `its ${field[0]} must rise to ${field[1]}, and is not stated plainly in this file`;
      throw refusal(kernel, each, why);
    }
    requireLaunch(kernel, each, output);
  }
  return raised;
}

/** A kernel's descriptor as it will be printed, for the passes that run after an edit. */
export function followedDescriptor(func: AsmFunction): ReadonlyMap<string, number> {
  const { descriptor, module } = func as CodeFunction;
  const growth = growthOf(func as CodeFunction);
  if (growth === undefined) return descriptor;
  return new Map([
    ...descriptor,
    ...descriptorCounts(descriptor, growth.needs, module.program.chip),
  ]);
}

/** Whether it has an `.amdhsa_kernel`, whose counts can follow. */
export function hasDescriptor({ descriptor, openFields }: AsmFunction): boolean {
  return descriptor.has('next_free_vgpr') || openFields?.includes('next_free_vgpr') === true;
}

/** Any kernel that makes a call may reach a function that is none. */
function needsByKernel(module: CodeModule, grown: readonly Growth[]): Map<CodeFunction, Needs> {
  const byKernel = new Map(grown.map(({ func, needs }) => [func, needs]));
  const ofCallees = grown.filter(({ func }) => func.kind !== 'kernel').map(({ needs }) => needs);
  for (const func of module.functions) {
    if (!hasDescriptor(func)) byKernel.delete(func);
    else if (ofCallees.length > 0 && leaves(func)) {
      byKernel.set(func, ofCallees.reduce(greater, byKernel.get(func) ?? NO_NEEDS));
    }
  }
  return byKernel;
}

function leaves({ blocks }: CodeFunction): boolean {
  const flows = ['call', 'indirect', 'return'];
  return blocks.some(({ instructions }) => instructions.some(({ flow }) => flows.includes(flow)));
}

function shortfallIn(
  { program }: CodeModule,
  needs: ReadonlyMap<CodeFunction, Needs>,
): Record<'descriptors' | 'metadata', Map<string, Counts>> {
  const { chip } = program;
  const [descriptors, metadata] = [new Map<string, Counts>(), new Map<string, Counts>()];
  for (const [{ name }, each] of needs) {
    const fields = program.declarations.get(name)?.descriptor ?? new Map<string, number>();
    descriptors.set(name, descriptorCounts(fields, each, chip));
    const stated = program.metadataOf(name)?.fields;
    if (stated && chip) metadata.set(name, metadataCounts(stated, fields, each, chip));
  }
  return { descriptors, metadata };
}

/** A field with no value yet is safe only if it is worked out from a symbol that follows the code. */
function requireOpenFieldsToFollow(needs: ReadonlyMap<CodeFunction, Needs>, text: string): void {
  const written = writtenFields(text);
  for (const [kernel, each] of needs) {
    for (const [need, field, symbol] of FOLLOWED) {
      if (each[need] === 0 || !kernel.openFields?.includes(field)) continue;
      const value = written.get(kernel.name)?.get(field) ?? '';
      if (value.includes(`${kernel.name}.${symbol}`)) continue;
      // Past the bare count, a total may hold AGPRs, which would have to move.
      const count = `.amdgcn.next_free_${need}gpr`;
      const isCounted = field === 'next_free_vgpr' ? value === count : value.includes(count);
      if (isCounted && !leaves(kernel)) continue;
      throw refusal(kernel, each, `its ${field} is set by a symbol that is defined later`);
    }
  }
}

function requireLaunch(kernel: CodeFunction, needs: Needs, { program }: CodeModule): void {
  const { chip } = program;
  const { descriptor, metadata, module } = kernel;
  const fields = program.declarations.get(kernel.name)?.descriptor;
  const count =
    fields?.get('next_free_vgpr') ?? program.metadataOf(kernel.name)?.fields.get('vgpr_count') ?? 0;
  const old = descriptor.get('next_free_vgpr') ?? metadata?.fields.get('vgpr_count') ?? 0;
  if (chip === undefined || count <= old) return;
  if (descriptor.get('shared_vgpr_count') || module.opcodes.includes('s_alloc_vgpr')) {
    throw refusal(kernel, needs, 'it has shared or dynamic VGPRs, which follow its own');
  }
  const stated = metadata?.workGroupSize?.reduce((a, b) => a * b);
  const items = stated ?? metadata?.fields.get('max_flat_workgroup_size') ?? 1;
  const isWave32 = descriptor.get('wavefront_size32') ?? Number(chip.waveSizes[0] === 32);
  const isCuMode = descriptor.get('workgroup_processor_mode') === 0;
  const most = mostVgprs(chip, isWave32 ? 32 : 64, items, isCuMode);
  if (count <= most) return;
  const why = `it would have ${count} vector registers, and a work-group of ${items} can launch with at most ${most}`;
  throw refusal(kernel, needs, why);
}

/** A VGPR past `accum_offset` is an AGPR too, and would stop being so if the offset moved. */
function requireNoOverlap({ func, needs, before }: Growth): void {
  const offset = func.descriptor.get('accum_offset') ?? Infinity;
  if (needs.v === 0 || before.v <= offset || before.a === 0) return;
  throw refusal(func, needs, `its VGPRs from v${offset} on already overlap its AGPRs`);
}

/** Counts that gpuc does not write are enough only if the needs stay within the blocks they give. */
function requireFit({ func, needs, before }: Growth, text: string): void {
  const { chip } = func.module.program;
  if (chip === undefined || !(OTHER_COUNTS.test(text) || func.metadata !== undefined)) return;
  const given = (count: number, block: number, ...names: string[]): number => {
    const blocks = fieldOf(func.descriptor, ...names);
    return Math.max(Math.ceil(count / block), (blocks ?? 0) + 1) * block;
  };
  const block = sharesVgprFile(chip) ? 4 : vgprsPerBlock(chip, false);
  const vgprs = given(before.v, block, 'granulated_workitem_vgpr_count', 'compute_pgm_rsrc1_vgprs');
  const sgprs = given(before.s, 8, 'granulated_wavefront_sgpr_count', 'compute_pgm_rsrc1_sgprs');
  const scalars = Math.max(needs.s, before.s) + extraSgprs(chip, true, true, true);
  const hasSgprs =
    sgprsPerBlock(chip) === undefined || needs.s + needs.vcc === 0 || scalars <= sgprs;
  if (needs.v <= vgprs && needs.a === 0 && hasSgprs) return;
  throw refusal(func, needs, 'gpuc can raise the register counts only in an .amdhsa_kernel');
}

function refusal({ name, location }: CodeFunction, needs: Needs, why: string): GpucError {
  const files = (['v', 'a', 's'] as const).filter((file) => needs[file] > 0);
  const named = [...files.map((file) => file + (needs[file] - 1)), ...(needs.vcc ? ['vcc'] : [])];
  const message = `the edits make '${name}' use ${named.join(' and ')}, but ${why}`;
  return new GpucError('unsafe-edit', message, location);
}
