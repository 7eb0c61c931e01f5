import { resourcesCapability, scalarUnitCapability, type Resources } from '@gpuc/ir';
import type { Provider } from '../../machine/subtarget.js';
import { describeAccess } from './accesses.js';
import { backend } from './backend.js';
import { conceal, firstLaneReader } from './first-lane.js';
import { scalarUnit } from './scalar-unit.js';

/** LLVM would sink a read that stood before its branch out of the loop, and then build its own. */
const resources: Resources = {
  defaultChecks: 1,
  speculatesReads: false,
  describe: describeAccess,
  firstLaneReader,
  conceal,
  backend,
};

export const resourcesProviders: readonly Provider[] = [
  { capability: resourcesCapability, create: () => resources },
  { capability: scalarUnitCapability, create: () => scalarUnit },
];
