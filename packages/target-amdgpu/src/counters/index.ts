import type { Provider } from '../subtarget.js';

export const countersProviders: readonly Provider[] = [];
