import type { Provider } from '../subtarget.js';

export const execProviders: readonly Provider[] = [];
