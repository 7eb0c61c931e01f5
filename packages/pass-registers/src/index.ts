import { API_VERSION, type Plugin } from '@gpuc/ir';
import { checkKernel } from './check-kernel.js';
import { measureRegisters } from './measure-registers.js';

const plugin: Plugin = { apiVersion: API_VERSION, passes: [checkKernel, measureRegisters] };

export default plugin;
