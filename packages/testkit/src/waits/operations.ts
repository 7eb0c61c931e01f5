import type { Chip, Counter } from './chip.js';
import type { MemoryOperand, Statement } from './program.js';

/** A line of operations that one counter counts. */
export interface Queue {
  readonly counter: Counter;
  /** Tells a counter's queues apart. Operations of different queues overtake each other. */
  readonly kind: string;
  /** Whether its operations finish in the order of issue. */
  readonly ordered: boolean;
}

/** An operation's place in one queue, and what is unsafe until it leaves. */
export interface Membership {
  readonly queue: Queue;
  /** Whether its results have yet to be written. */
  readonly results?: boolean;
  /** The registers that it has yet to read. */
  readonly holds?: readonly string[];
  readonly effect?: 'lds-dma' | 'lds-store' | 'write-back';
}

const VECTOR_MEMORY = /^(?:t?buffer|global|flat|scratch|image)_/;
const SCALAR_MEMORY =
  /^s_(?:load|buffer_(?:load|store|atomic)|scratch|store|atomic|memtime|memrealtime|dcache|gl1_inv)/;
const SAMPLES = /^image_(?:sample|gather|msaa_load|get_lod)/;
/** These use the LDS unit but none of its memory. */
const LANE_SHUFFLE = /^ds_(?:swizzle|b?permute|nop)/;
const EXEC = ['exec_lo', 'exec_hi'];
const LDS_SPACE = 3;

/** The queues that an instruction joins. */
export function membershipsOf(statement: Statement, chip: Chip): Membership[] {
  const { opcode, reads } = statement;
  const scalar = chip.generation >= 12 ? 'km' : 'ds';
  if (/^(?:ds|lds)_(?:param|direct)_load/.test(opcode)) {
    return [{ queue: inOrder('exp', 'parameter-load'), results: true }];
  }
  if (opcode.startsWith('ds_')) return dataShare(statement);
  if (VECTOR_MEMORY.test(opcode)) return vectorMemory(statement, chip);
  if (SCALAR_MEMORY.test(opcode)) {
    const access = { queue: anyOrder(scalar, 'scalar'), results: true };
    return chip.translates ? [access, { queue: anyOrder('x', 'scalar'), holds: reads }] : [access];
  }
  if (opcode.startsWith('s_sendmsg')) return [{ queue: inOrder(scalar, 'message'), results: true }];
  if (/^s_(?:get_barrier_state|barrier_signal_isfirst|barrier_leave)/.test(opcode)) {
    return [{ queue: anyOrder('km', 'barrier'), results: true }];
  }
  if (/^exp(?:ort)?(?:_|$)/.test(opcode)) {
    return [{ queue: inOrder('exp', exportKind(statement)), holds: [...reads, ...EXEC] }];
  }
  return [];
}

function inOrder(counter: Counter, kind: string): Queue {
  return { counter, kind, ordered: true };
}

function anyOrder(counter: Counter, kind: string): Queue {
  return { counter, kind, ordered: false };
}

function exportKind({ operands }: Statement): string {
  const target = parseInt(operands);
  if (operands.startsWith('pos') || (target >= 12 && target <= 16)) return 'position';
  return operands.startsWith('param') || target >= 32 ? 'parameter' : 'export';
}

function dataShare(statement: Statement): Membership[] {
  const { opcode, reads } = statement;
  if (usesGds(statement)) {
    return [
      { queue: inOrder('ds', 'gds'), results: true },
      { queue: inOrder('exp', 'gds'), holds: [...reads.filter(isVector), ...EXEC] },
    ];
  }
  const stores = !/^ds_(?:read|load)/.test(opcode) && !LANE_SHUFFLE.test(opcode);
  return [{ queue: inOrder('ds', 'lds'), results: true, effect: stores ? 'lds-store' : undefined }];
}

function usesGds({ opcode, gds }: Statement): boolean {
  return gds || /^ds_(?:gws|ordered_count|\w+_gs_reg)/.test(opcode);
}

function vectorMemory(statement: Statement, chip: Chip): Membership[] {
  const { opcode, reads, dma } = statement;
  if (!/load|store|atomic|^image/.test(opcode)) return cacheControl(opcode, chip);
  if (/async|prefetch/.test(opcode)) return [];
  const counter = vectorCounter(statement, chip);
  const flat = opcode.startsWith('flat_');
  const lds = flat && mayReach(statement, (space) => space === LDS_SPACE);
  const memory = !flat || mayReach(statement, (space) => space !== LDS_SPACE);
  // Through gfx9, the side that a flat access does not use reports back at once.
  const queueOn = (on: Counter, kind: string): Queue =>
    lds && memory && chip.generation <= 9 ? anyOrder(on, 'flat') : inOrder(on, kind);
  const memberships: Membership[] = [];
  const effect = dma ? 'lds-dma' : undefined;
  if (memory) memberships.push({ queue: queueOn(counter, 'vector'), results: true, effect });
  if (lds) memberships.push({ queue: queueOn('ds', 'lds'), results: true });
  if (chip.generation === 6 && /store|atomic/.test(opcode)) {
    memberships.push({ queue: inOrder('exp', 'store-data'), holds: storedRegisters(statement) });
  }
  if (chip.translates) {
    const holds = reads.filter((register) => !EXEC.includes(register));
    memberships.push({ queue: inOrder('x', 'vector'), holds });
  }
  return memberships;
}

function cacheControl(opcode: string, chip: Chip): Membership[] {
  if (opcode === 'buffer_wbl2') return [{ queue: inOrder('load', 'vector'), effect: 'write-back' }];
  if (/^global_wb/.test(opcode))
    return [{ queue: inOrder('store', 'vector'), effect: 'write-back' }];
  const counted = opcode === 'global_inv' || (opcode === 'buffer_inv' && chip.cdna3);
  return counted ? [{ queue: inOrder('load', 'vector') }] : [];
}

function vectorCounter({ opcode, writes, dma }: Statement, { generation }: Chip): Counter {
  if (generation >= 10 && writes.length === 0 && !dma) return 'store';
  if (generation < 12) return 'load';
  if (opcode.includes('bvh')) return 'bvh';
  return SAMPLES.test(opcode) ? 'sample' : 'load';
}

/** The data is a store's first operand on the one chip that holds it. */
function storedRegisters({ operands, reads }: Statement): string[] {
  const [data] = operands.split(',');
  const range = /\[(\d+):(\d+)\]/.exec(data);
  const size = range ? Number(range[2]) - Number(range[1]) + 1 : data.split('_').length;
  return data.includes('undef') ? [] : reads.slice(0, size);
}

function isVector(register: string): boolean {
  return /^[va]\d/.test(register);
}

function mayReach({ memory }: Statement, test: (addressSpace: number) => boolean): boolean {
  return memory.length === 0 || memory.some(({ addressSpace: at }) => at === 0 || test(at));
}

export function isVectorMemory({ opcode }: Statement): boolean {
  return VECTOR_MEMORY.test(opcode);
}

export function storesToMemory(statement: Statement): boolean {
  return isVectorMemory(statement) && /store|atomic/.test(statement.opcode);
}

/** Whether `later` writes its results after `earlier` does, with no wait between them. */
export function writesInOrder(earlier: Statement, later: Statement, chip: Chip): boolean {
  const path = resultPath(earlier, chip);
  return path !== undefined && path === resultPath(later, chip);
}

function resultPath(statement: Statement, chip: Chip): string | undefined {
  const { opcode } = statement;
  if (/^ds_(?!param|direct)/.test(opcode)) return usesGds(statement) ? undefined : 'lds';
  if (chip.generation >= 12 || !isVectorMemory(statement)) return undefined;
  if (opcode.startsWith('flat_')) return undefined;
  if (chip.pointSamples && /^image_sample(?:_lz?)?(?:_v\d|$)/.test(opcode)) return undefined;
  if (opcode.includes('bvh')) return 'bvh';
  return SAMPLES.test(opcode) ? 'sampler' : 'plain';
}

/** Whether `access` may touch LDS that the load `dma` writes. */
export function mayOverlap(dma: Statement, access: Statement): boolean {
  const { opcode } = access;
  const inLds = opcode.startsWith('flat_')
    ? mayReach(access, (space) => space === LDS_SPACE)
    : opcode.startsWith('ds_') && !LANE_SHUFFLE.test(opcode) && !usesGds(access);
  if (!inLds) return false;
  const written = dma.memory.filter(({ addressSpace }) => addressSpace === LDS_SPACE);
  if (written.length === 0 || access.memory.length === 0) return true;
  return written.some((a) => access.memory.some((b) => !isApart(a, b) && !isApart(b, a)));
}

/** Whether, in some domain, `b` is declared apart from every scope that `a` is in. */
function isApart(a: MemoryOperand, b: MemoryOperand): boolean {
  const domainOf = (scope: string): string => scope.split('/')[0];
  return a.scopes.some((scope) =>
    a.scopes.every((other) => domainOf(other) !== domainOf(scope) || b.apartFrom.includes(other)),
  );
}
