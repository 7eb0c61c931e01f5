// Every form that the builder spells in MIR must give llvm-mc's bytes when llc encodes it.
import { expect, it } from 'vitest';
import { describeWithLlvm, runTool } from '../../../../test/support/llvm.js';
import { chips } from '../../src/isa/chips.js';
import { mirFormOf } from '../../src/isa/mir-forms.js';
import { instructionTable } from '../../src/isa/table/index.js';
import { edited, mir } from './support.js';

/** GPUC_EVERY_CHIP=1 takes all the others too. */
const USUAL = [
  ['gfx942', 64],
  ['gfx1201', 32],
];
const UNKNOWN_TO_LLVM = ['gfx940', 'gfx941'];
const EVERY = chips
  .filter(({ name, hasDisassembler }) => hasDisassembler && !UNKNOWN_TO_LLVM.includes(name))
  .flatMap(({ name, waveSizes }) => waveSizes.map((size) => [name, size]));

/** Spellings that no form's plainest line has. A chip that lacks one passes over it. */
const SPECIAL = [
  's_getreg_b32 s4, hwreg(HW_REG_MODE, 4, 2)',
  's_getreg_b32 s4, hwreg(HW_REG_MODE)',
  's_getreg_b32 s4, 0xf801',
  's_setreg_b32 hwreg(1, 0, 4), s4',
  's_sendmsg_rtn_b64 s[4:5], sendmsg(MSG_RTN_GET_REALTIME)',
  's_waitcnt vmcnt(1) lgkmcnt(0)',
  's_movk_i32 s4, 0xffff',
  's_mov_b32 m0, 0xffffffff',
  's_mov_b32 s4, 0x80000000',
  's_mov_b64 s[4:5], -1',
  's_mov_b64 vcc, 1000',
  's_mov_b32 s4, exec_hi',
  's_add_u32 null, s4, 1',
  'v_mov_b32 v1, 1.5',
  'v_add_f32 v1, 0.5, v2',
  'v_add_f32 v1, v2, s4 clamp',
  'v_add_u32 v1, v2, 7',
  'v_cmp_eq_u32 v1, v2',
  'v_cndmask_b32 v1, v2, v3',
  'global_load_dword v1, v[2:3], off offset:-8 glc slc',
  'global_load_dword v1, v[2:3], off sc0 sc1 nt',
  'global_store_b32 v[2:3], v1, off scope:SCOPE_SYS',
  'ds_read2_b32 v[2:3], v1 offset0:1 offset1:2',
];

function operandText({ fixed, registers, isLaneMask }, at, waveSize) {
  if (fixed !== undefined) return fixed;
  if (registers === undefined) return '4';
  const file = isLaneMask ? 's' : ['v', 's', 'a'].find((each) => each in registers.alignment);
  const [first, width] = [16 * (at + 1), isLaneMask ? waveSize / 32 : registers.width];
  return `${file}[${first}:${first + width - 1}]`;
}

function lineOf({ opcode, operands, modifiers, classes }, chip, waveSize) {
  const returns = classes.includes('atomic') && operands[0].access === 'write';
  const words = modifiers.flatMap(({ name, bits }) => {
    if (name === 'th') return returns ? 'th:TH_ATOMIC_RETURN' : [];
    if (name === 'offset') return chip.generation > 8 ? 'offset:8' : [];
    return bits.length === 0 ? name : [];
  });
  const written = operands.map((operand, at) => operandText(operand, at, waveSize));
  if (opcode === 'v_writelane_b32') written[2] = '4';
  return [opcode, written.join(', '), ...words].join(' ');
}

const encodings = (text) =>
  text.match(/^.*encoding: \[.*/gm).map((line) => line.replace(/\s+/g, ' '));

describeWithLlvm('the forms that MIR can spell', () => {
  it.each(process.env.GPUC_EVERY_CHIP ? EVERY : USUAL)('on %s in wave%i', async (cpu, waveSize) => {
    const chip = chips.find(({ name }) => name === cpu);
    const table = instructionTable(chip);
    const forms = table
      .mnemonics()
      .flatMap((mnemonic) => table.forms(mnemonic))
      .filter((form) => (form.waveSize ?? waveSize) === waveSize && mirFormOf(form, table, chip));
    const features = `+wavefrontsize${waveSize}`;
    const built = [];
    const refused = [];
    const build = ({ builder, code: [end] }) => {
      for (const line of new Set([
        ...forms.map((form) => lineOf(form, chip, waveSize)),
        ...SPECIAL,
      ])) {
        try {
          builder.insertBefore(end, line);
          built.push(line);
        } catch ({ message }) {
          const mayLack = SPECIAL.includes(line);
          const isOld = chip.generation >= 12 && line.startsWith('s_waitcnt');
          if (!mayLack || (message.includes('in MIR') && !isOld)) refused.push(message);
        }
      }
    };
    const text = await edited('k.mir', mir('bb.0:\n  S_ENDPGM 0'), build, { cpu, features });
    expect(refused).toEqual([]);
    expect(built.length).toBeGreaterThan(300);

    const flags = [`-mcpu=${cpu}`, `-mattr=${features}`];
    const late = ['-x=mir', '-start-after=branch-relaxation', '-verify-machineinstrs'];
    const compiled = runTool(
      'llc-22',
      ['-mtriple=amdgcn', ...flags, ...late, '-show-mc-encoding'],
      text,
    );
    const source = [...built, 's_endpgm'].join('\n');
    const assembled = runTool('llvm-mc-22', ['-triple=amdgcn', ...flags, '-show-encoding'], source);
    const bytesOf = ({ stdout }) =>
      encodings(stdout).map((line, at) => `${built[at]} ${line.split(';')[1]}`);
    expect(bytesOf(compiled)).toEqual(bytesOf(assembled));
  });
});
