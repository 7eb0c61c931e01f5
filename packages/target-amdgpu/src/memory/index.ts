import type { Provider } from '../subtarget.js';

export const memoryProviders: readonly Provider[] = [];
