// Spells a line of assembly as MIR: `v_add_u32 v1, 1, v0` is
// `$vgpr1 = V_ADD_U32_e32 1, $vgpr0, implicit $exec`.
import type { Location } from '@gpuc/ir';
import { FormMatcher } from '../../asm/validate/form.js';
import type { AsmModifier, AsmOperand } from '../../asm/types.js';
import type { Chip } from '../../isa/chips.js';
import { countersOf } from '../../isa/counters.js';
import { hardwareRegisterId } from '../../isa/hardware-registers.js';
import { hardwareRegisterField, mirFormOf, policyBitsOf } from '../../isa/mir-forms.js';
import type { MirForm, MirSlot } from '../../isa/mir-forms.js';
import { mirRegisterName, namedRegister, NO_REGISTER } from '../../isa/registers.js';
import { instructionTable, type Form, type Operand } from '../../isa/table/index.js';
import { rangeOfRegister } from '../../machine/describe/assembly.js';
import type { AmdgpuSubtarget } from '../../machine/subtarget.js';
import { unbuildable, type Line } from './lines.js';

/** An operand of 64 bits takes these as they are; how it extends any other differs by opcode. */
const [LEAST_WIDE, MOST_WIDE] = [-16, 2 ** 31 - 1];

export function mirTextOf(line: Line, subtarget: AmdgpuSubtarget, location: Location): string {
  const { chip, waveSize } = subtarget;
  const { decoded } = line;
  const refuse = (what: string): never => {
    const reason = `gpuc can't spell ${what} in MIR; insert MIR's own text instead`;
    throw unbuildable(line.text, reason, location);
  };
  const table = instructionTable(chip) ?? refuse(`the instructions of ${chip.name}`);
  if (decoded.wrapped || decoded.literal) refuse('a modifier around an operand');
  const fitting = table
    .forms(decoded.opcode)
    .filter((form) => (form.waveSize ?? waveSize) === waveSize)
    .filter((form) => new FormMatcher(form, chip, false).mismatch(decoded) === undefined);
  // As the assembler does, this takes the shortest encoding.
  const form = fitting.toSorted((a, b) => a.size - b.size).at(0);
  const mir = form && decoded.dual === undefined ? mirFormOf(form, table, chip) : undefined;
  if (form === undefined || mir === undefined) return refuse(`this form of '${decoded.opcode}'`);
  return new Spelling(line, form, mir, chip, refuse).text();
}

class Spelling {
  private readonly unspelled: Set<AsmModifier>;

  constructor(
    private readonly line: Line,
    private readonly form: Form,
    private readonly mir: MirForm,
    private readonly chip: Chip,
    private readonly refuse: (what: string) => never,
  ) {
    this.unspelled = new Set(line.decoded.modifiers);
  }

  text(): string {
    const { opcode, results, inputs, isEarlyClobber, implicitReads, implicitWrites } = this.mir;
    const named = (name: string): string => mirRegisterName(namedRegister(name) ?? NO_REGISTER);
    const operands = [
      ...inputs.map((slot) => this.slot(slot)),
      ...implicitWrites.map((name) => `implicit-def ${named(name)}`),
      ...implicitReads.map((name) => `implicit ${named(name)}`),
    ];
    for (const { name } of this.unspelled) this.refuse(`'${name}'`);
    const written = results.map((at) => (isEarlyClobber ? 'early-clobber ' : '') + this.slot(at));
    const assignment = written.length > 0 ? `${written.join(', ')} = ` : '';
    return `${assignment}${opcode} ${operands.join(', ')}`.trimEnd();
  }

  private slot(slot: MirSlot): string {
    if (slot === 'zero') return '0';
    if (slot === 'policy') return String(this.policy());
    if (typeof slot === 'number') {
      const operand = this.form.operands[slot];
      const written = this.writtenAt(slot);
      return written ? this.operand(written, operand) : String(this.namedImmediate(operand));
    }
    const modifier = this.take(slot);
    return String(modifier?.argument === '' ? 1 : this.valueOf(modifier));
  }

  /** Undefined where words such as `hwreg(...)` stand for the operand, or it is left out. */
  private writtenAt(index: number): AsmOperand | undefined {
    const { operands } = this.line.decoded;
    if (operands.length === this.form.operands.length) return operands[index];
    const registers = this.form.operands.filter((each) => each.registers && !each.fixed);
    const spelledOut = this.form.operands[index].role === 'simm16' ? [] : registers;
    const place = spelledOut.indexOf(this.form.operands[index]);
    return place < 0 ? undefined : operands[place];
  }

  private operand(written: AsmOperand, { registers }: Operand): string {
    if (written.kind === 'register') return mirRegisterName(rangeOfRegister(written));
    const isWide = (registers?.width ?? 1) > 1;
    if (written.kind === 'special') {
      const range = namedRegister(written.name) ?? NO_REGISTER;
      const name = mirRegisterName(range);
      if (written.name === 'null' && !isWide) return name;
      const isItself = range !== NO_REGISTER && name.slice(1, 4) === written.name.slice(0, 3);
      const isView = ['vccz', 'execz', 'scc'].includes(written.name);
      return isItself && !isView ? name : this.refuse(`'${written.name}' as an operand`);
    }
    if (written.kind !== 'immediate') return this.refuse('a list of registers');
    const { value, float } = written;
    if (isWide && (float || value < LEAST_WIDE || value > MOST_WIDE)) {
      return this.refuse(`${value} as a constant of 64 bits`);
    }
    if (this.mir.isSigned) return String((value << 16) >> 16);
    return String(float ? new Int32Array(Float32Array.of(value).buffer)[0] : value | 0);
  }

  private namedImmediate({ spelling }: Operand): number {
    const hardwareRegister = this.take('hwreg');
    if (hardwareRegister !== undefined) {
      const { argument, values = [] } = hardwareRegister;
      const id = values[0] ?? hardwareRegisterId(argument.split(',')[0].trim(), this.chip);
      return hardwareRegisterField(id ?? this.refuse(`'${argument}'`), values[1], values[2]);
    }
    const message = this.take('sendmsg');
    if (message !== undefined) {
      const texts = spelling.kind === 'listed' ? spelling.texts : [];
      const index = texts.indexOf(`sendmsg(${message.argument.trim()})`);
      return index < 0 ? this.refuse(`'${message.argument}'`) : index;
    }
    return this.line.info.operation === 'wait' ? this.packedCounts() : 0;
  }

  private packedCounts(): number {
    let immediate = 0;
    for (const { name, capacity, bits } of countersOf(this.chip)) {
      const modifier = this.take(name);
      let count = modifier === undefined ? capacity : this.valueOf(modifier);
      for (const [shift, width] of bits) {
        immediate |= (count & ((1 << width) - 1)) << shift;
        count >>= width;
      }
    }
    return immediate;
  }

  private policy(): number {
    let policy = 0;
    for (const modifier of this.unspelled) {
      const { name, argument } = modifier;
      const bits = policyBitsOf(argument === '' ? name : `${name}:${argument}`);
      if (bits !== undefined) this.unspelled.delete(modifier);
      policy |= bits ?? 0;
    }
    return policy;
  }

  private take(name: string): AsmModifier | undefined {
    const modifier = [...this.unspelled].find((each) => each.name === name);
    if (modifier !== undefined) this.unspelled.delete(modifier);
    return modifier;
  }

  private valueOf(modifier: AsmModifier | undefined): number {
    return modifier === undefined ? 0 : (modifier.value ?? this.refuse(`'${modifier.argument}'`));
  }
}
