import { API_VERSION, type Plugin } from '@gpuc/ir';
import { checkWaits } from './check-waits.js';
import { waitcnt } from './waitcnt.js';
import { measureCycles } from './measure-cycles.js';

const plugin: Plugin = { apiVersion: API_VERSION, passes: [waitcnt, checkWaits, measureCycles] };

export default plugin;
