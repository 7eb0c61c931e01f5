import type { ValueTerm } from '../../capabilities/values.js';
import type { Algebra } from '../values/algebra.js';
import type { Known } from '../values/value.js';
import type { Words } from '../values/words.js';
import type { TrialWave } from './trial-wave.js';

/**
 * Computes the addresses of trial runs as interned values. The same few come up on each trip and in
 * each run, and the value analysis has mostly met them before.
 */
export class TrialAddresses {
  private readonly interned = new Map<Words, Known>();

  constructor(private readonly algebra: Algebra) {}

  of(term: ValueTerm, wave: TrialWave): Known {
    if (typeof term !== 'number' && term.kind === 'binary') {
      const left = this.of(term.left, wave);
      return this.algebra.binary(term.operator, left, this.of(term.right, wave)) as Known;
    }
    const words = wave.evaluate(term);
    if (typeof words === 'number') return words;
    let known = this.interned.get(words);
    if (known === undefined) this.interned.set(words, (known = this.algebra.known(words)));
    return known;
  }
}
