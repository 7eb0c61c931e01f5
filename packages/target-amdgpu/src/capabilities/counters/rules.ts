import type { Mark, Need, WaitRule } from '@gpuc/ir';

/** Each rule has marks of its own, so that leaving one unmended hides nothing from another. */
export const Marks = {
  /** What a function must not leave pending for its caller. */
  callee: 0,
  caller: 1,
  /** Anything at all, for a barrier that can't back off. */
  undrained: 2,
  vmcnt: 3,
  gds: 4,
  scalarAccess: 5,
  /** A scalar load of memory that may change. */
  scalarRead: 6,
  ldsStore: 7,
  writeBack: 8,
  staleVccz: 9,
  unflushedScalarStore: 10,
  store: 11,
  scratchStore: 12,
  /** Holds from a function's start. */
  running: 13,
  /** An LDS DMA that may overlap anything. Those with alias scopes are numbered on from here. */
  dma: 14,
} as const satisfies Record<string, Mark>;

function rule(name: string, severity: WaitRule['severity'], message: string): WaitRule {
  return { name, severity, message };
}

export const Rules = {
  entry: rule(
    'call-boundary',
    'error',
    "a called function starts while its caller's operations may be in flight",
  ),
  return: rule(
    'call-boundary',
    'error',
    'the function returns while an operation may be in flight',
  ),
  returnOrTailCall: rule(
    'call-boundary',
    'warning',
    'unless this is a tail call, the function returns while an operation may be in flight',
  ),
  unknown: rule(
    'unknown-code',
    'error',
    'code that is not known runs beside an operation in flight',
  ),
  imageAddress: {
    ...rule(
      'unknown-code',
      'warning',
      "that is, if the image's address reaches so far, which this chip's machine code does not say",
    ),
    incomplete: true,
  },
  vccz: rule('vccz', 'error', 'vccz may not match vcc at this branch'),
  ldsAtBarrier: rule('barrier-lds', 'warning', 'a write to LDS may be unfinished at this barrier'),
  drainAtBarrier: rule(
    'barrier-drain',
    'warning',
    "an operation may be in flight at this barrier, and this chip can't back off",
  ),
  dmaOverlap: rule('lds-dma', 'warning', 'this LDS access may overlap an unfinished LDS DMA'),
  writeBack: rule(
    'write-back',
    'warning',
    'this store may overtake an unfinished cache write-back',
  ),
  invalidate: rule(
    'cache-invalidate',
    'warning',
    'the cache is invalidated while an access may be in flight',
  ),
  gsDone: rule('gs-done', 'warning', 'GS_DONE is sent while a memory access may be in flight'),
  release: rule(
    'vgpr-release',
    'warning',
    'the wave gives up its VGPRs and its scratch memory while a store to scratch may be in flight',
  ),
  beforeGds: rule(
    'gds-order',
    'warning',
    'this must not start while an earlier GDS access is in flight',
  ),
  afterGds: rule(
    'gds-order',
    'warning',
    'nothing may run until the ordered GDS operation has finished',
  ),
  endAfterGds: rule(
    'gds-order',
    'warning',
    'the program must not end straight after an ordered GDS operation',
  ),
  scalarStore: rule(
    'scalar-store-flush',
    'warning',
    'a scalar store may never leave the scalar cache',
  ),
  exportOrder: rule(
    'disputed-wait',
    'warning',
    'the wait is enough for LLVM, but Mesa lets pixel, primitive and dual-source exports overtake each other',
  ),
  messageOrder: rule(
    'disputed-wait',
    'warning',
    'the wait is enough for LLVM, but Mesa lets messages with and without a result overtake each other',
  ),
  translationOrder: rule(
    'disputed-wait',
    'warning',
    'the wait is enough only if xcnt counts asynchronous accesses and prefetches, which LLVM 22 does not assume',
  ),
  asyncSource: rule(
    'disputed-wait',
    'warning',
    'LLVM 22 does not wait for this, but later versions do',
  ),
  scalarLoad: rule(
    'scalar-load-order',
    'optional',
    'this store may overtake a scalar load of the same address',
  ),
} as const;

export function need(broken: WaitRule, ...marks: Mark[]): Need {
  return { rule: broken, marks };
}
