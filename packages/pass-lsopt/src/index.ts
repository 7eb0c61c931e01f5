import { API_VERSION, type Plugin } from '@gpuc/ir';
import { lsopt } from './lsopt.js';

const plugin: Plugin = { apiVersion: API_VERSION, passes: [lsopt] };
export default plugin;
