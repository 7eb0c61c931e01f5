import { API_VERSION, type Plugin } from '@gpuc/ir';
import { skipBranches } from './skip-branches.js';

const plugin: Plugin = { apiVersion: API_VERSION, passes: [skipBranches] };

export default plugin;
