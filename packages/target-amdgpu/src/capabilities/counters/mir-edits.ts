export * from '../../machine/mir-edits.js';
