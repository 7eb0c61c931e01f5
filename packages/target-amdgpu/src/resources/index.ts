import type { Provider } from '../subtarget.js';

export const resourcesProviders: readonly Provider[] = [];
