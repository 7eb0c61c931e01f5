// A resumed llc has only basic alias analysis, since the rest is set up among the passes that it
// skips, and it learns nothing of callees' registers unless it runs to the end. With `-passes`,
// which uses LLVM's new pass manager, it has both. So the stretch through scheduling and register
// allocation is run that way, with the very passes that llc lists for it.

/** The only release in which that was found to give the code of an unbroken run. */
export const NEW_MANAGER_VERSION = 22;

/** The new manager computes these on demand. */
const ANALYSES = new Set(
  `edge-bundles lazy-machine-block-freq livedebugvars liveintervals liveregmatrix livestacks
  machine-block-freq machine-cycles machine-loops machine-opt-remark-emitter machinedomtree
  machinepostdomtree slotindexes spill-code-placement virtregmap`.split(/\s+/),
);

/** What it calls the passes whose names or defaults differ. */
const NAMES: Readonly<Record<string, string | undefined>> = {
  'block-placement': 'block-placement<tail-merge>',
  'branch-folder': 'branch-folder<enable-tail-merge>',
  greedy: 'greedy<sgpr>',
  'greedy,1': 'greedy<wwm>',
  'greedy,2': 'greedy<vgpr>',
  livevars: 'require<live-vars>',
  'phi-node-elimination': 'require<machine-loops>,phi-node-elimination',
  postrapseudos: 'post-ra-pseudos',
  processimpdefs: 'process-imp-defs',
  prologepilog: 'prolog-epilog',
  removeredundantdebugvalues: 'remove-redundant-debug-values',
  'rewrite-partial-reg-uses': 'amdgpu-rewrite-partial-reg-uses',
  twoaddressinstruction: 'two-address-instruction',
  virtregrewriter: 'virt-reg-rewriter<no-clear-vregs>',
  'virtregrewriter,1': 'virt-reg-rewriter<no-clear-vregs>',
  'virtregrewriter,2': 'virt-reg-rewriter',
};

/**
 * The passes must have the three greedy allocators that `NAMES` takes for granted. And no function
 * may be `optnone`: the new manager would skip passes for it that no code can do without.
 */
export function suitsNewManager(passes: readonly string[], code: string): boolean {
  const isUsual = ['greedy,2', 'virtregrewriter,2'].every((n) => passes.includes(n));
  return isUsual && !code.includes('optnone');
}

/**
 * llc's flag for running those passes. With `ipra`, calls are first given their callees' registers.
 * Each function is also printed to standard error ahead of the pass `printBefore`.
 */
export function newManagerFlag(
  passes: readonly string[],
  ipra: boolean,
  printBefore?: string,
): string {
  const names = passes.flatMap((pass) => {
    const [bare] = pass.split(',');
    if (ANALYSES.has(bare)) return [];
    return [...(pass === printBefore ? ['print'] : []), NAMES[pass] ?? bare];
  });
  const all = ipra ? ['reg-usage-propagation', ...names, 'reg-usage-collector'] : names;
  const analyses = 'require<profile-summary>,require<reg-usage>';
  return `-passes=${analyses},function(machine-function(${all.join()}))`;
}
