// Spells each kind of cure in the module's format.
import { firstRegister, registerRange, type HazardCure, type Instruction } from '@gpuc/ir';
import {
  dependenciesOn,
  dependencyCount,
  dependencyImmediate,
  dependencyOpcode,
  NO_DEPENDENCY_WAIT,
  withDependency,
  type Dependency,
} from '../../isa/hazards/dependencies.js';
import { vectorUses } from '../../isa/hazards/ends.js';
import { longestNop } from '../../isa/hazards/index.js';
import { dependencyWait } from '../../isa/hazards/kinds.js';
import type { Cure } from '../../isa/hazards/row.js';
import { mirRegisterName, VGPR_BASE } from '../../isa/registers.js';
import type { Step, Steps } from './steps.js';

/** An instruction in assembly, and in MIR. */
type Line = readonly [string, string];

const VECTOR_NOP: Line = ['v_nop', 'V_NOP_e32 implicit $exec'];
const UNUSED_COMPARE: Line = [
  'v_cmp_eq_u32_e64 null, 0, 0',
  '$sgpr_null = V_CMP_EQ_U32_e64 0, 0, implicit $exec',
];
const SCALAR_MOVE: Line = ['s_mov_b32 null, 0', '$sgpr_null = S_MOV_B32 0'];
const STORE_WAIT: Line = ['s_waitcnt_vscnt null, 0x0', 'S_WAITCNT_VSCNT undef $sgpr_null, 0'];
const EXPORT_WAIT: Line = ['s_waitcnt_expcnt null, 0x0', 'S_WAITCNT_EXPCNT $sgpr_null, 0'];

const nop = (waitStates: number): Line => [`s_nop ${waitStates - 1}`, `S_NOP ${waitStates - 1}`];
const priority = (level: number): Line => [`s_setprio ${level}`, `S_SETPRIO ${level}`];

export class Cures {
  private readonly column: 0 | 1;

  constructor(private readonly steps: Steps) {
    this.column = steps.subtarget.module.format === 'mir' ? 1 : 0;
  }

  of(cure: Cure, second: Step, missing: number): HazardCure | undefined {
    switch (cure.by) {
      case 'wait-states':
        return { ...this.padding(missing), staysInPlace: cure.staysInPlace === true };
      case 'vector-nops':
        return this.plain(Array<Line>(missing).fill(VECTOR_NOP), cure.staysInPlace === true);
      case 'dependency-wait':
        return this.dependencyWait(cure.fields);
      case 'vector-move':
        // Under VGPR banks or indexing, a move might copy one register to another.
        return this.plain([second.isRenamed() ? UNUSED_COMPARE : moveOfSource(second)], true);
      case 'scalar-move':
        return this.plain([SCALAR_MOVE], false);
      case 'store-wait':
        return this.plain([STORE_WAIT], true);
      case 'export-pause': {
        const ends = second.kind.info.flow === 'end';
        const [wait, raise] = ends ? [[], []] : [[EXPORT_WAIT], [priority(2)]];
        return this.plain([priority(0), ...wait, nop(1), nop(1), ...raise], true);
      }
      case 'hand':
        return undefined;
    }
  }

  padding(waitStates: number): HazardCure {
    const longest = longestNop(this.steps.subtarget.chip);
    const lengths: number[] = [];
    for (let left = waitStates; left > 0; left -= longest) lengths.push(Math.min(left, longest));
    const cure = this.plain(lengths.map(nop), false);
    cure.steps.forEach((step, index) => (step.waitStates = lengths[index]));
    const mergedInto = (existing: Instruction): string | undefined => {
      const step = this.steps.of(existing);
      const total = step.waitStates + waitStates;
      return step.isPadding && total <= longest ? nop(total)[this.column] : undefined;
    };
    return { ...cure, mergedInto };
  }

  private plain(
    lines: readonly Line[],
    staysInPlace: boolean,
  ): Omit<HazardCure, 'steps'> & { steps: Step[] } {
    return {
      code: lines.map((line) => line[this.column]),
      steps: lines.map(([assembly]) => this.steps.standIn(assembly.split(' ')[0])),
      staysInPlace,
      mergedInto: () => undefined,
    };
  }

  private dependencyWait(fields: readonly Dependency[]): HazardCure {
    const added = (immediate: number): number =>
      fields.reduce((bits, field) => withDependency(bits, field, 0), immediate);
    const cure = this.plain([this.spellWait(added(NO_DEPENDENCY_WAIT))], false);
    cure.steps[0].dependencies = added(NO_DEPENDENCY_WAIT);
    const mergedInto = (existing: Instruction): string | undefined => {
      const { kind, dependencies } = this.steps.of(existing);
      return dependencyWait(kind) ? this.spellWait(added(dependencies))[this.column] : undefined;
    };
    return { ...cure, mergedInto };
  }

  private spellWait(immediate: number): Line {
    const { chip } = this.steps.subtarget;
    const fields = dependenciesOn(chip).flatMap((field) => {
      const count = dependencyCount(immediate, field);
      return count === Infinity ? [] : [`depctr_${field}(${count})`];
    });
    const bits = dependencyImmediate(immediate, chip);
    return [
      `${dependencyOpcode(chip)} ${bits === 0 ? 0 : fields.join(' ')}`,
      `S_WAITCNT_DEPCTR ${bits}`,
    ];
  }
}

/** The register is one that the wave is sure to have. */
function moveOfSource(second: Step): Line {
  const register = firstRegister(vectorUses(second)[0]);
  const number = register - VGPR_BASE;
  const name = mirRegisterName(registerRange(register, 1));
  return [
    `v_mov_b32 v${number}, v${number}`,
    `${name} = V_MOV_B32_e32 undef ${name}, implicit $exec`,
  ];
}
