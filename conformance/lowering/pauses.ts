// The pipelines of a sweep: a pass that changes nothing at each pause, and gpuc's own passes.
import { API_VERSION, definePass, runPipeline } from '@gpuc/ir';
import lsopt from '@gpuc/pass-lsopt';
import resloop from '@gpuc/pass-resloop';
import scalarize from '@gpuc/pass-scalarize';
import skipBranches from '@gpuc/pass-skip-branches';
import uniformity from '@gpuc/pass-uniformity';
import waitcnt from '@gpuc/pass-waitcnt';
import amdgpu from '@gpuc/target-amdgpu';
import { drawn } from './modules.js';

/** Every other pass of LLVM 22's after which a plugin may ask to run. */
export const OTHER_PLACES = `
finalize-isel early-tailduplication opt-phis stack-coloring localstackalloc dead-mi-elimination
early-machinelicm machine-cse machine-sink peephole-opt si-fold-operands si-load-store-opt
si-peephole-sdwa machine-cse,1 si-fold-operands,1 si-shrink-instructions amdgpu-prepare-agpr-alloc
detect-dead-lanes init-undef processimpdefs unreachable-mbb-elimination phi-node-elimination
twoaddressinstruction register-coalescer rename-independent-subregs machine-scheduler
amdgpu-pre-ra-long-branch-reg prologepilog machine-latecleanup branch-folder tailduplication
machine-cp,1 postrapseudos si-shrink-instructions,1 si-post-ra-bundler postmisched block-placement
gcn-create-vopd si-insert-waitcnts si-mode-register si-insert-hard-clauses si-late-branch-lowering
post-RA-hazard-rec amdgpu-wait-sgpr-hazards amdgpu-lower-vgpr-encoding amdgpu-insert-delay-alu
branch-relaxation`
  .trim()
  .split(/\s+/);

const NAMED_PLACES = {
  merging: 'gcn-dpp-combine',
  waits: 'si-memory-legalizer',
  branches: 'si-pre-emit-peephole',
};

export const PAUSES = [...Object.keys(NAMED_PLACES), 'elsewhere'];
const OWN_PASSES = 'scalarize,resloop,lsopt,waitcnt,skip-branches';

/** `elsewhere` draws a place for each module, and `own` runs gpuc's passes. */
export function placeFor(pause, { name }) {
  if (pause !== 'elsewhere') return NAMED_PLACES[pause] ?? pause;
  return OTHER_PLACES[drawn('place', name) % OTHER_PLACES.length];
}

export function lowerWithPause({ name, text, target }, place, ownPasses = OWN_PASSES) {
  const idle = definePass({
    name: 'idle',
    summary: 'Changes nothing',
    levels: ['machine-ssa', 'machine'],
    check: true,
    placement: { follows: place },
    run() {},
  });
  const own = [amdgpu, scalarize, resloop, uniformity, lsopt, waitcnt, skipBranches];
  return runPipeline({
    plugins: [...own, { apiVersion: API_VERSION, passes: [idle] }],
    input: { name, content: text },
    passes: place === 'own' ? ownPasses : 'idle',
    target,
    emit: 'asm',
  });
}

/** By the wait pass's model. Undefined if it can't follow the code, or finds a wait missing. */
export async function stallsIn(assembly, { triple, cpu, features }) {
  const { status, passes } = await runPipeline({
    plugins: [amdgpu, waitcnt],
    input: { name: 'lowered.s', content: assembly },
    passes: 'waitcnt<strict>',
    target: { triple, cpu, features },
    wants: { statistics: true },
    emit: 'none',
  });
  const isSound = status === 0 && !passes[0].changed;
  return isSound ? (passes[0].statistics['modelled stall cycles before'] ?? 0) : undefined;
}
