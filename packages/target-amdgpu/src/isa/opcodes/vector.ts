import type { OpcodeClass, OpcodeTraits } from './info.js';

/** The first pattern that matches decides. */
const CLASSES: readonly (readonly [RegExp, OpcodeClass])[] = [
  [/^v_(s?mfmac?|s?wmmac?)_/, 'matrix'],
  [/^v_(rcp|rsq|sqrt|exp|log|sin|cos|tanh)_/, 'transcendental'],
  [/^v_s_/, 'scalar-transcendental'],
  [/^v_cmps?x?_/, 'compare'],
  [/^v_read(first)?lane_/, 'read-lane'],
  [/^v_writelane_/, 'write-lane'],
  [/^v_mbcnt_|^v_permlane_idx_gen/, 'lane-number'],
  [/^v_permlane/, 'permute'],
  [/^v_interp/, 'interpolation'],
  [/^v_dot\d/, 'dot'],
  [/^v_set_inactive/, 'set-inactive'],
];

const CROSS_LANE =
  /_dpp|^v_(s?mfmac?|s?wmmac?|permlane|readlane|readfirstlane|writelane|interp|cvt_scale_pk)/;
const READS_MASK = /^v_(dual_)?(cndmask|addc|subb|subbrev|\w+_co_ci|div_fmas)_|^v_dual_.*cndmask/;
const WRITES_MASK =
  /^v_(cmps?x?|\w+_co|addc|subb|subbrev|div_scale|mad_[iu]64)_|^v_(add|sub|subrev)_[iu]32$/;

/** Any name that starts with `v_` is taken for vector arithmetic. `spelling` still has its endings. */
export function vectorTraits(name: string, spelling: string): OpcodeTraits {
  if (name === 'v_illegal') return { unit: 'valu', operation: 'state', sideEffects: true };
  return {
    unit: 'valu',
    operation: 'alu',
    class: CLASSES.find(([pattern]) => pattern.test(name))?.[1],
    crossLane: CROSS_LANE.test(spelling),
    readsMask: READS_MASK.test(name),
    writesMask: WRITES_MASK.test(name),
    writesExec: /^v_cmps?x_/.test(name),
  };
}
