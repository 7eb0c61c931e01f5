import type { Provider } from '../subtarget.js';

export const divergenceProviders: readonly Provider[] = [];
