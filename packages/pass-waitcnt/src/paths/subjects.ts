/**
 * A test of some bits, or of one register against another, is taken for a comparison of an imaginary
 * register, its subject, with a constant. Writing a real register makes its subjects unknown, unless
 * the write shows what becomes of them.
 */
import type { ScalarDetail, ScalarStep } from '@gpuc/ir';

export type AnyStep = ScalarStep | ScalarDetail;
type Test = Extract<AnyStep, { kind: 'test' }>;

/** A step in which subjects stand as registers, with numbers below zero. */
export type PlainStep = Exclude<AnyStep, { kind: 'clobber' | 'test' | 'bits' }>;

export interface TrackedSubject {
  /** Its place in a mask of tracked registers. */
  readonly bit: number;
  /** As in its tests. */
  readonly bits: number | undefined;
}

export class Subjects {
  private readonly byName = new Map<string, { readonly id: number; readonly test: Test }>();

  constructor(steps: readonly (AnyStep | undefined)[]) {
    const { byName } = this;
    for (const test of steps) {
      if (test?.kind === 'test' && !byName.has(test.subject))
        byName.set(test.subject, { id: -1 - byName.size, test });
    }
  }

  plain(step: AnyStep | undefined): PlainStep | undefined {
    if (step?.kind === 'clobber' || step?.kind === 'bits') return undefined;
    if (step?.kind !== 'test') return step;
    const register = this.byName.get(step.subject)?.id;
    const { result, values } = step;
    return register === undefined ? undefined : { kind: 'compare', result, register, values };
  }

  /** For each real register, those of its subjects that are tracked. */
  among(tracked: ReadonlyMap<number, number>): Map<number, TrackedSubject[]> {
    const byRegister = new Map<number, TrackedSubject[]>();
    for (const { id, test } of this.byName.values()) {
      const bit = tracked.get(id);
      if (bit === undefined) continue;
      for (const register of test.registers)
        byRegister.set(register, [...(byRegister.get(register) ?? []), { bit, bits: test.bits }]);
    }
    return byRegister;
  }
}

/** What a step that writes the register makes of one of its subjects; undefined if that is unknown. */
export function valueAfter(
  step: AnyStep | undefined,
  register: number,
  { bits }: TrackedSubject,
): number | 'kept' | undefined {
  if (bits === undefined) return undefined;
  if (step?.kind === 'constant' && step.register === register && !step.isAddress)
    return step.value & bits ? 1 : 0;
  if (step?.kind !== 'bits' || step.register !== register) return undefined;
  if (step.set & bits) return 1;
  if ((bits & ~step.clear) === 0) return 0;
  return (step.clear | step.flip) & bits ? undefined : 'kept';
}
