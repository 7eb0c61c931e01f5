import { API_VERSION, type Plugin } from '@gpuc/ir';
import { scalarize } from './scalarize.js';

const plugin: Plugin = { apiVersion: API_VERSION, passes: [scalarize] };

export default plugin;
