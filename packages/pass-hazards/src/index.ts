import { API_VERSION, type Plugin } from '@gpuc/ir';
import { checkHazards } from './check-hazards.js';
import { hazards } from './hazards.js';
import { measurePadding } from './measure-padding.js';

const plugin: Plugin = { apiVersion: API_VERSION, passes: [hazards, checkHazards, measurePadding] };

export default plugin;
