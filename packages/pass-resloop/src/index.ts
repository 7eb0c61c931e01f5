import { API_VERSION, type Plugin } from '@gpuc/ir';
import { resloop } from './resloop.js';

const plugin: Plugin = { apiVersion: API_VERSION, passes: [resloop] };

export default plugin;
