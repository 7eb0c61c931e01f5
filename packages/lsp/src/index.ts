export type { CheckResult, FileSetup, ServerHost } from './host.js';
export { serve } from './server.js';
