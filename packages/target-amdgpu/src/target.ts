import { instructionsCapability, type Module, type Target } from '@gpuc/ir';
import { sourceEditsProvider } from './capabilities/source-edits.js';
import { builderProvider } from './capabilities/builder/index.js';
import { chips } from './isa/chips.js';
import { costsProvider } from './capabilities/costs/index.js';
import { countersProviders } from './capabilities/counters/index.js';
import { rules } from './declared-rules.js';
import { divergenceProviders } from './capabilities/divergence/index.js';
import { execProviders } from './capabilities/exec-effects/index.js';
import { hazardsProvider } from './capabilities/hazards/index.js';
import { featureNames } from './isa/features.js';
import { kernelsProvider } from './capabilities/kernels/index.js';
import { occupancyProvider } from './capabilities/kernels/occupancy.js';
import { passesBehind, settingsObeyedBy, startLowering } from './lowering/index.js';
import { memoryProviders } from './capabilities/memory-accesses/index.js';
import { fallsThrough } from './isa/opcodes/index.js';
import { registerFlowProvider } from './capabilities/register-flow.js';
import { resourcesProviders } from './capabilities/resources/index.js';
import { valuesProvider } from './capabilities/values/index.js';
import { ConfiguredSubtarget, type Provider } from './machine/subtarget.js';

const providers: readonly Provider[] = [
  {
    capability: instructionsCapability,
    create: (subtarget) => (subtarget.module.level === 'llvm' ? undefined : subtarget.instructions),
  },
  sourceEditsProvider,
  valuesProvider,
  ...countersProviders,
  ...divergenceProviders,
  ...execProviders,
  hazardsProvider,
  ...memoryProviders,
  ...resourcesProviders,
  kernelsProvider,
  occupancyProvider,
  costsProvider,
  builderProvider,
  registerFlowProvider,
];

const OWN_OPCODE = /^(S|V|SI|DS|T?BUFFER|FLAT|SCRATCH|IMAGE|GLOBAL_(LOAD|STORE|ATOMIC)|G_AMDGPU)_/;
const OWN_WORDS = /llvm\.amdgcn\.|\bamdgpu_[a-z_]+ |"amdgpu-|\$[sv]gpr\d|: ?([sv]gpr|[sv]reg)_\d/;

function recognises(module: Module): boolean {
  if (module.format === 'asm') return true;
  const { triple } = module.targetSpec;
  // OpenCL's portable triples say nothing of the hardware; any other names someone else's.
  if (triple !== undefined && !/^(spir|unknown|-|$)/.test(triple)) return false;
  if (module.level !== 'llvm' && module.opcodes.some((name) => OWN_OPCODE.test(name))) return true;
  return OWN_WORDS.test(module.source.text);
}

export const amdgpuTarget: Target = {
  name: 'amdgpu',
  summary: 'AMD GCN, CDNA and RDNA, from gfx6 to gfx12',
  architectures: ['amdgcn', 'amdgpu'],
  chips: chips.map(({ name, family, aliases }) => ({ name, family, aliases })),
  featureNames,
  rules,
  recognises,
  configure: (spec, module) => new ConfiguredSubtarget(spec, module, providers),
  fallsThrough,
  settingsObeyedBy,
  // LLVM can't see into inline assembly, and misses some hazards in its own code.
  finalPass: 'hazards<strict>',
  optionalPasses: ['si-load-store-opt', 'si-pre-emit-peephole'],
  passesBehind,
  startLowering,
};
