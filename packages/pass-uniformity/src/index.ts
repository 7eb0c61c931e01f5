import { API_VERSION, type Analysis, type Plugin } from '@gpuc/ir';
import { atAnyLevel } from './allocated/analysis.js';
import { uniformityPass } from './pass.js';
import { ssaAnalysis, type Uniformity } from './ssa/ssa-uniformity.js';

export { registerUniformityAnalysis, type RegisterUniformity } from './allocated/analysis.js';
export type { Uniformity };

/** List it in `analyses`. In allocated code it does not tell an instruction's operands apart. */
export const uniformityAnalysis: Analysis<Uniformity> = atAnyLevel(ssaAnalysis);

const plugin: Plugin = { apiVersion: API_VERSION, passes: [uniformityPass] };

export default plugin;
