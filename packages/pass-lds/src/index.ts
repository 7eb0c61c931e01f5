import { API_VERSION, type Plugin } from '@gpuc/ir';
import { checkLds } from './check-lds.js';

const plugin: Plugin = { apiVersion: API_VERSION, passes: [checkLds] };

export default plugin;
