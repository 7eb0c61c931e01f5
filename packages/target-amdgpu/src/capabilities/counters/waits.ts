import { NO_WAIT, type Instruction, type WaitCounts } from '@gpuc/ir';
import { isAsmInstruction } from '../../asm/types.js';
import { hasWaitField } from '../../isa/counter-facts.js';
import type { AmdgpuSubtarget } from '../../machine/subtarget.js';
import type { AmdgpuCounter, BitField } from '../../isa/counters.js';
import { firstName, lastImmediate } from '../../machine/operands.js';

/** An instruction with fields for counters. */
interface Form {
  readonly name: string;
  /** `packed`: `s_waitcnt`. `register`: a count added to a register. `interp`: a `wait_exp` field. */
  readonly syntax: 'packed' | 'plain' | 'register' | 'interp';
  readonly fields: ReadonlyMap<number, readonly BitField[]>;
}

const WHOLE: readonly BitField[] = [[0, 16]];

/** Reads and writes the waits of one chip, in one format. */
export class WaitSyntax {
  /** Those that new waits are written in, the widest first. */
  private readonly preferred: Form[] = [];
  private readonly forms = new Map<string, Form>();
  private readonly codes = new Map<string, string[]>();
  private readonly interp: Form | undefined;
  private readonly isMir: boolean;

  constructor(
    private readonly subtarget: AmdgpuSubtarget,
    private readonly counters: readonly AmdgpuCounter[],
  ) {
    const { waitOpcodes, interpolationWaits } = subtarget.chip;
    const index = (name: string): number => counters.findIndex((counter) => counter.name === name);
    const add = (
      name: string,
      syntax: Form['syntax'],
      fields: [number, readonly BitField[]][],
    ): void => void this.forms.set(name, { name, syntax, fields: new Map(fields) });
    if (waitOpcodes !== 'single') {
      add(
        's_waitcnt',
        'packed',
        counters.flatMap(({ bits }, i) => (bits.length > 0 ? [[i, bits]] : [])),
      );
    } else {
      for (const name of ['loadcnt', 'storecnt']) {
        add(`s_wait_${name}_dscnt`, 'plain', [
          [index(name), [[8, 6]]],
          [index('dscnt'), [[0, 6]]],
        ]);
      }
    }
    counters.forEach(({ name }, i) => {
      if (waitOpcodes === 'single') add(`s_wait_${name}`, 'plain', [[i, WHOLE]]);
      else if (waitOpcodes === 'both') add(`s_waitcnt_${name}`, 'register', [[i, WHOLE]]);
    });
    this.preferred = [...this.forms.values()];
    const exp = index('expcnt');
    if (interpolationWaits && exp >= 0) {
      this.interp = { name: 'v_interp', syntax: 'interp', fields: new Map([[exp, WHOLE]]) };
    }
    this.isMir = subtarget.module.format === 'mir';
  }

  /** Undefined unless it has counts that can be read. */
  decode(instruction: Instruction): WaitCounts | undefined {
    const form = this.formOf(instruction);
    if (form === undefined) return undefined;
    const immediate = this.immediateOf(instruction, form);
    return this.counters.map(({ name, capacity }, counter) => {
      const bits = form.fields.get(counter);
      if (bits === undefined) return NO_WAIT;
      const count =
        immediate === undefined ? namedCount(instruction, name) : extract(immediate, bits);
      return count >= 0 && count < capacity ? count : NO_WAIT;
    });
  }

  canWaitOn(instruction: Instruction, counter: number): boolean {
    return this.formOf(instruction)?.fields.has(counter) ?? false;
  }

  code(counts: WaitCounts): string[] {
    const key = counts.join();
    const code = this.codes.get(key) ?? this.findCode(counts);
    this.codes.set(key, code);
    return code.slice();
  }

  private findCode(counts: WaitCounts): string[] {
    const left = [...counts];
    const code: string[] = [];
    for (const form of this.preferred) {
      const wanted = [...form.fields.keys()].filter((counter) => left[counter] !== NO_WAIT);
      if (wanted.length < (form.syntax === 'packed' ? 1 : form.fields.size)) continue;
      code.push(this.spell(form, left));
      for (const counter of wanted) left[counter] = NO_WAIT;
    }
    return code;
  }

  withCounts(instruction: Instruction, counts: WaitCounts): string {
    const form = this.formOf(instruction);
    if (form === undefined) throw new Error(`'${instruction.text}' has no counts`);
    if (form.syntax !== 'interp') return this.spell(form, counts);
    const count = this.encode(form, counts);
    const { text } = instruction;
    if (this.isMir) return text.replace(/\d+(?=, implicit|$)/, String(count));
    return `${text.replace(/\s*\bwait_exp\s*:\s*(\([^)]*\)|\S+)/i, '')} wait_exp:${count}`;
  }

  private formOf(instruction: Instruction): Form | undefined {
    const info = this.subtarget.opcodeInfo(instruction);
    const form = this.forms.get(info.name);
    if (form === undefined) return hasWaitField(info) ? this.interp : undefined;
    // With any other register, the count is not known.
    const isKnown = form.syntax !== 'register' || firstName(instruction)?.endsWith('null') === true;
    return isKnown ? form : undefined;
  }

  private immediateOf(instruction: Instruction, { syntax }: Form): number | undefined {
    if (syntax !== 'interp' || !isAsmInstruction(instruction)) return lastImmediate(instruction);
    const field = instruction.modifier('wait_exp');
    return field === undefined ? 0 : field.value;
  }

  private spell(form: Form, counts: WaitCounts): string {
    const { name, syntax, fields } = form;
    const immediate = this.encode(form, counts);
    if (this.isMir) {
      return `${name.toUpperCase()} ${syntax === 'register' ? 'undef $sgpr_null, ' : ''}${immediate}`;
    }
    if (syntax === 'register') return `${name} null, 0x${immediate.toString(16)}`;
    const named = [...fields.keys()].filter((counter) => counts[counter] !== NO_WAIT);
    if (syntax === 'plain' || named.length === 0) return `${name} 0x${immediate.toString(16)}`;
    return `${name} ${named.map((i) => `${this.counters[i].name}(${counts[i]})`).join(' ')}`;
  }

  private encode({ fields }: Form, counts: WaitCounts): number {
    let immediate = 0;
    for (const [counter, bits] of fields) {
      let value = Math.min(counts[counter], this.counters[counter].capacity);
      for (const [shift, width] of bits) {
        immediate |= (value & ((1 << width) - 1)) << shift;
        value >>= width;
      }
    }
    return immediate;
  }
}

function extract(immediate: number, bits: readonly BitField[]): number {
  return bits.reduceRight(
    (value, [shift, width]) => (value << width) | ((immediate >> shift) & ((1 << width) - 1)),
    0,
  );
}

/** The count in `vmcnt(1)` or `vmcnt_sat(1)`; the last of several wins. */
function namedCount(instruction: Instruction, counter: string): number {
  if (!isAsmInstruction(instruction)) return NO_WAIT;
  const field = instruction.modifiers.findLast(({ name }) => name.replace(/_sat$/, '') === counter);
  return field?.value ?? NO_WAIT;
}
