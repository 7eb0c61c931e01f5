import { API_VERSION, type Plugin } from '@gpuc/ir';
import { checkWaits } from './check-waits.js';
import { waitcnt } from './waitcnt.js';

const plugin: Plugin = { apiVersion: API_VERSION, passes: [waitcnt, checkWaits] };

export default plugin;
