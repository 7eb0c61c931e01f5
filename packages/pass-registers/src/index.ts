import { API_VERSION, type Plugin } from '@gpuc/ir';
import { checkKernel } from './check-kernel.js';

const plugin: Plugin = { apiVersion: API_VERSION, passes: [checkKernel] };

export default plugin;
