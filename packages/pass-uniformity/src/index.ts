import { API_VERSION, type Analysis, type Plugin } from '@gpuc/ir';
import { uniformityPass } from './pass.js';
import { ssaAnalysis, type Uniformity } from './ssa/ssa-uniformity.js';

export type { Uniformity };

/** For passes on LLVM IR, or on MIR before register allocation. List it in `analyses`. */
export const uniformityAnalysis: Analysis<Uniformity> = ssaAnalysis;

const plugin: Plugin = { apiVersion: API_VERSION, passes: [uniformityPass] };

export default plugin;
