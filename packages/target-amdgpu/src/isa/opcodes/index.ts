import { scalarOperationOf } from '../scalar-operations.js';
import type { OpcodeInfo, OpcodeTraits } from './info.js';
import { memoryTraits } from './memory.js';
import { pseudoTraits } from './pseudo.js';
import { scalarTraits } from './scalar.js';
import { vectorTraits } from './vector.js';

export {
  isVectorMemory,
  type OpcodeClass,
  type OpcodeInfo,
  type Operation,
  type Unit,
} from './info.js';

const ENDINGS =
  /(_(e32|e64|dpp8?|sdwa|t16|fake16|nosdst|term|soft|pseudo|sideeffects|pad_s_nop|gfx\d\w*|vi|si|ci))+$/;

/** Several times the opcodes of any chip, so that only nonsense ever fills the cache. */
const CACHE_LIMIT = 20_000;
const cache = new Map<string, OpcodeInfo>();

/**
 * Describes an opcode in either spelling. Any vector ALU opcode is known, and so is a memory or
 * scalar one of a known kind.
 */
export function opcodeInfo(opcode: string): OpcodeInfo {
  let info = cache.get(opcode);
  if (info === undefined) {
    if (cache.size >= CACHE_LIMIT) cache.clear();
    cache.set(opcode, (info = classify(opcode)));
  }
  return info;
}

function classify(opcode: string): OpcodeInfo {
  const spelling = opcode.toLowerCase();
  const name = spelling.replace(ENDINGS, '');
  const traits = traitsOf(name, spelling, opcode !== spelling);
  // Every field is set here, in one order, so that all results share one shape.
  return {
    name,
    known: traits !== undefined,
    unit: traits?.unit ?? 'unknown',
    operation: traits?.operation ?? 'unknown',
    class: traits?.class ?? 'plain',
    scalar: traits && scalarOperationOf(name),
    flow: traits?.flow ?? 'next',
    loads: traits?.loads ?? false,
    stores: traits?.stores ?? false,
    spaces: traits?.spaces ?? [],
    returns: traits?.returns ?? false,
    ldsDma: traits?.ldsDma ?? false,
    gds: traits?.gds ?? false,
    async: traits?.async ?? false,
    path: traits?.path ?? 'plain',
    d16: traits?.d16 === true || (traits?.operation === 'load' && spelling.endsWith('_t16')),
    soft: spelling.endsWith('_soft'),
    crossLane: traits?.crossLane ?? false,
    readsMask: traits?.readsMask ?? false,
    writesMask: traits?.writesMask ?? false,
    writesExec: traits?.writesExec ?? false,
    sideEffects: traits === undefined || traits.sideEffects === true,
  };
}

function traitsOf(name: string, spelling: string, upperCase: boolean): OpcodeTraits | undefined {
  if (name.startsWith('v_')) return vectorTraits(name, spelling);
  if (name.startsWith('s_')) return scalarTraits(name) ?? memoryTraits(name);
  if (/^exp(ort|(_row)?(_done)?)$/.test(name)) {
    return { unit: 'export', operation: 'export', sideEffects: true };
  }
  return memoryTraits(name) ?? (upperCase ? pseudoTraits(name) : undefined);
}

/** False for an opcode after which control never reaches the next instruction. */
export function fallsThrough(opcode: string): boolean {
  if (/^v_/i.test(opcode)) return true;
  const { flow } = opcodeInfo(opcode);
  return flow === 'next' || flow === 'branch' || flow === 'call';
}

/** For assembly's mnemonics. It classifies only the few that may branch, which keeps reading quick. */
export function flowOf(opcode: string): OpcodeInfo['flow'] {
  return opcode.startsWith('s_') ? opcodeInfo(opcode).flow : 'next';
}
