import type { DivergenceRule, ResourceAccess } from '@gpuc/ir';

export const PREFIX = 'llvm.genx.GenISA.';

/** Which of an intrinsic's pointer operands are resources. */
export type ResourceLayout =
  /** The first operand. */
  | 'first'
  /** A paired texture if there are two, and a texture. */
  | 'textures'
  /** As `textures`, and then a sampler. */
  | 'sampled';

export interface Intrinsic {
  /** Without the prefix and the suffixes of its overloaded types. */
  readonly name: string;
  /** A rule, or the name of one that depends on a constant operand. */
  readonly divergence: DivergenceRule | 'system-value' | 'clustered' | 'input';
  readonly access?: ResourceAccess['kind'];
  readonly resources?: ResourceLayout;
  /** The index of its `i1` operand that makes the access volatile. */
  readonly volatileOperand?: number;
  readonly readsNeighbours?: boolean;
}

type Row = readonly [names: string, facts: Omit<Intrinsic, 'name'>];

const operands: DivergenceRule = { kind: 'operands' };
const uniform: DivergenceRule = { kind: 'uniform' };
const source = (reason: string): DivergenceRule => ({ kind: 'source', reason });

const sample = {
  divergence: source('the sampler answers each lane separately'),
  access: 'sample',
  resources: 'sampled',
} as const;
const load = { divergence: operands, access: 'load', resources: 'first' } as const;
const store = { divergence: operands, access: 'store', resources: 'first' } as const;
const atomicResult = source('an atomic gives each lane its own result');

const ROWS: readonly Row[] = [
  ['ldraw.indexed ldrawvector.indexed', { ...load, volatileOperand: 3 }],
  ['typedread typedreadMS ldstructured resinfoptr sampleinfoptr', load],
  ['readsurfaceinfoptr readsurfacetypeandformat', load],
  ['ldptr ldlptr', { ...load, resources: 'textures' }],
  [
    'ldmcsptr ldmsptr ldmsptr16bit',
    { ...load, resources: 'textures', divergence: sample.divergence },
  ],
  ['storeraw.indexed storerawvector.indexed', { ...store, volatileOperand: 4 }],
  ['typedwrite typedwriteMS', store],
  ['storestructured1 storestructured2 storestructured3 storestructured4', store],
  [
    'intatomicraw floatatomicraw icmpxchgatomicraw fcmpxchgatomicraw intatomictyped ' +
      'floatatomictyped icmpxchgatomictyped fcmpxchgatomictyped dwordatomicstructured ' +
      'floatatomicstructured cmpxchgatomicstructured fcmpxchgatomicstructured atomiccounterinc ' +
      'atomiccounterpredec',
    { divergence: atomicResult, access: 'atomic', resources: 'first' },
  ],
  [
    'intatomicrawA64 floatatomicrawA64 icmpxchgatomicrawA64 fcmpxchgatomicrawA64 LSCAtomicInts ' +
      'LSCAtomicFP32 LSCAtomicFP64',
    { divergence: atomicResult },
  ],
  [
    'sampleptr sampleBptr sampleCptr sampleBCptr sampleMlodptr sampleCMlodptr sampleBCMlodptr ' +
      'samplePOptr samplePOBptr samplePOCptr samplePOBCptr sampleKillPix lodptr',
    { ...sample, readsNeighbours: true },
  ],
  [
    'sampleLptr sampleLCptr samplePOLptr samplePOLCptr sampleDptr sampleDCptr sampleDCMlodptr ' +
      'samplePODptr samplePODCptr',
    sample,
  ],

  ['simdLaneId', { divergence: source("it is the lane's number") }],
  [
    'getLocalID.X getLocalID.Y getLocalID.Z',
    { divergence: source("it is a work-item's local id") },
  ],
  ['WavePrefix QuadPrefix', { divergence: source('a scan gives each lane its own result') }],
  ['WaveShuffleIndex WaveBroadcast', { divergence: { kind: 'any-uniform', operands: [0, 1] } }],
  ['WaveAll', { divergence: { kind: 'operands', only: [2] } }],
  ['WaveClustered', { divergence: 'clustered' }],
  ['DCL.SystemValue', { divergence: 'system-value' }],
  ['DCL.inputVec DCL.ShaderInputVec', { divergence: 'input' }],
  [
    'WaveBallot vectorUniform getSR0 slice.id subslice.id dual.subslice.id eu.id eu.thread.id ' +
      'hw.thread.id hw.tile.id hw.engine.id getR0 getPayloadHeader getGlobalOffset getWorkDim ' +
      'getNumWorkGroups getGlobalSize getLocalSize getEnqueuedLocalSize getPrivateBase ' +
      'getPrintfBuffer getStageInGridOrigin getStageInGridSize getSyncBuffer',
    { divergence: uniform },
  ],
  [
    'GetBufferPtr RuntimeValue simdSize PredicatedLoad firstbitLo firstbitHi firstbitShi bfi ' +
      'bfrev ibfe ubfe frc rsq fsat isat usat ROUNDNE IEEE.Sqrt IEEE.Divide imulH umulH uaddc ' +
      'usubb add.pair sub.pair mul.pair ptr.to.pair pair.to.ptr add.rtz mul.rtz fma.rtz fma.rtp ' +
      'fma.rtn dp4a.ss dp4a.su dp4a.us dp4a.uu f32tof16.rtz ftof.rte ftof.rtn ftof.rtp ftof.rtz ' +
      'ftoi.rte ftoi.rtn ftoi.rtp ftoui.rte ftoui.rtn ftoui.rtp itof.rtn itof.rtp itof.rtz ' +
      'uitof.rtn uitof.rtp uitof.rtz ftobf bftof 2fto2bf hftobf8 bf8tohf ftotf32 tf32tof',
    { divergence: operands },
  ],
  // These have no result; they are listed so that they are not taken for unknown.
  [
    'memoryfence typedmemoryfence systemmemoryfence LSCFence threadgroupbarrier wavebarrier ' +
      'assume.uniform CatchAllDebugLine',
    { divergence: operands },
  ],
];

/** The gathers are many, and all alike. */
const GATHER = /^gather4\w*ptr$/;

/** Finds an intrinsic by its mangled name. */
export class IntrinsicTable {
  private readonly byName = new Map<string, Intrinsic>();
  private readonly byMangledName = new Map<string, Intrinsic | undefined>();

  constructor() {
    for (const [names, facts] of ROWS) {
      for (const name of names.split(' ')) this.byName.set(name, { name, ...facts });
    }
  }

  find(mangled: string | undefined): Intrinsic | undefined {
    if (!mangled?.startsWith(PREFIX)) return undefined;
    if (!this.byMangledName.has(mangled)) this.byMangledName.set(mangled, this.search(mangled));
    return this.byMangledName.get(mangled);
  }

  /** Names and suffixes may both hold dots, so the longest known name wins. */
  private search(mangled: string): Intrinsic | undefined {
    const parts = mangled.slice(PREFIX.length).split('.');
    if (GATHER.test(parts[0])) return { name: parts[0], ...sample, readsNeighbours: true };
    for (let count = parts.length; count > 0; count--) {
      const intrinsic = this.byName.get(parts.slice(0, count).join('.'));
      if (intrinsic !== undefined) return intrinsic;
    }
    return undefined;
  }
}
