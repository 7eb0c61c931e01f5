import { API_VERSION, type Plugin } from '@gpuc/ir';
import { checkLds } from './check-lds.js';
import { measureBanks } from './measure-banks.js';

const plugin: Plugin = { apiVersion: API_VERSION, passes: [checkLds, measureBanks] };

export default plugin;
