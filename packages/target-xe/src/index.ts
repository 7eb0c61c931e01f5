import {
  API_VERSION,
  divergenceCapability,
  isLlvmModule,
  resourcesCapability,
  type Capability,
  type Divergence,
  type LlvmFunction,
  type LlvmModule,
  type Module,
  type Plugin,
  type Target,
} from '@gpuc/ir';
import { XeDivergenceRules } from './divergence.js';
import { IntrinsicTable, PREFIX } from './intrinsics.js';
import { IgcMetadata } from './metadata.js';
import { XeResources } from './resources.js';

function recognises(module: Module): boolean {
  if (!isLlvmModule(module)) return false;
  return (
    ['igc.functions', 'IGCMetadata'].some((name) => module.namedMetadata(name).length > 0) ||
    module.globals.some(({ name }) => name.startsWith(PREFIX))
  );
}

function capabilitiesFor(module: LlvmModule): [Capability<unknown>, unknown][] {
  const intrinsics = new IntrinsicTable();
  const metadata = new IgcMetadata(module);
  const divergence: Divergence = {
    rulesFor: (func: LlvmFunction) =>
      new XeDivergenceRules(func, metadata.factsOf(func), intrinsics),
  };
  return [
    [divergenceCapability, divergence],
    [resourcesCapability, new XeResources(intrinsics)],
  ];
}

const xe: Target = {
  name: 'xe',
  summary: "Intel Xe, in the LLVM IR of Intel's graphics compiler",
  architectures: ['spir64', 'spir'],
  chips: [],
  recognises,
  configure(spec, module) {
    const offered = isLlvmModule(module) ? capabilitiesFor(module) : [];
    return {
      spec,
      capability: <Facts>({ name, version }: Capability<Facts>) =>
        offered.find(([it]) => it.name === name && it.version === version)?.[1] as
          Facts | undefined,
    };
  },
};

const plugin: Plugin = { apiVersion: API_VERSION, targets: [xe] };

export default plugin;
