export * from '../../machine/operands.js';
