// Seeded mutations of valid instructions, judged by llvm-mc and by gpuc.
import { spawnSync } from 'node:child_process';
import { createSourceFile, isGpucError } from '@gpuc/ir';
import { assemblyFormats } from '../../src/asm/index.js';
import { chips } from '../../src/isa/chips.js';
import { instructionTable } from '../../src/isa/table/index.js';

const NAMES =
  `vcc vcc_lo vcc_hi exec exec_lo exec_hi m0 null off flat_scratch flat_scratch_lo xnack_mask
  tba tma_hi src_scc src_vccz src_shared_base src_private_limit src_pops_exiting_wave_id lds_direct`.split(
    /\s+/,
  );
const FLAGS = 'glc slc dlc sc0 nt offen idxen lds gds tfe clamp d16 a16 offset:8 gcl ofset:8'.split(
  ' ',
);
const PAIR_AND_BASE =
  /^global_\w+ (?:[va]\S+, )?v\[\d+:\d+\], (?:[va]\S+, )?(?!off)[^va ]\S*(?: [^,]*)?$|^global_.*v\[.*, vcc/;
const REGISTER = /\b(v|s|a|ttmp)(?:(\d+)|\[(\d+):(\d+)\])/g;

/** LLVM 22 has dropped gfx940 and gfx941. */
export const chipsWithTables = () =>
  chips.filter((chip) => instructionTable(chip) && !/^gfx94[01]$/.test(chip.name));

function tuple(file, first, count) {
  return count === 1 ? `${file}${first}` : `${file}[${first}:${first + count - 1}]`;
}

class Mutator {
  constructor(seed, chip, waveSize) {
    Object.assign(this, { state: seed, chip, waveSize, table: instructionTable(chip) });
    const forms = this.table.mnemonics().flatMap((name) => this.table.forms(name));
    const byEncoding = new Map();
    for (const form of forms.filter((each) => (each.waveSize ?? waveSize) === waveSize)) {
      if (!byEncoding.has(form.encoding)) byEncoding.set(form.encoding, []);
      byEncoding.get(form.encoding).push(form);
    }
    this.byEncoding = byEncoding;
    this.forms = [...byEncoding.values()].flat();
  }

  below(limit) {
    this.state = (this.state + 0x9e3779b9) | 0;
    const mixed = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    return (Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 8) % limit;
  }

  pick(list) {
    return list[this.below(list.length)];
  }

  /** Likely to be valid; llvm-mc decides. Half are drawn by encoding, so that rare ones come up. */
  instruction() {
    const form = this.pick(this.below(2) ? this.forms : this.pick([...this.byEncoding.values()]));
    if (!form.encoding.startsWith('vopd')) return this.text(form);
    return ['vopd-x', 'vopd-y']
      .map((half) => this.text(this.pick(this.byEncoding.get(half))))
      .join(' :: ');
  }

  text(form) {
    const dimension = this.below(3);
    const operands = form.operands.map((operand) => this.operand(form, operand, dimension));
    const modifiers = form.modifiers.flatMap(({ name, bits }) => {
      if (name === 'dpp_ctrl') return 'row_shl:1';
      if (name === 'dpp8') return 'dpp8:[0,1,2,3,4,5,6,7]';
      if (name === 'dmask') return 'dmask:0x1';
      if (name === 'dim') return `dim:SQ_RSRC_IMG_${dimension + 1}D`;
      const returns = form.classes.includes('atomic') && form.operands[0].access !== 'read';
      if (name === 'th' && returns) return 'th:TH_ATOMIC_RETURN';
      return bits.length === 0 ? name : [];
    });
    const opcode = this.below(2) ? form.opcode : form.mnemonic;
    const list =
      form.encoding === 'export' ? `mrt0 ${operands.slice(1).join(', ')}` : operands.join(', ');
    return [opcode, list, ...modifiers].filter(Boolean).join(' ');
  }

  operand(form, { fixed, registers, constants, widthVaries, role, spelling }, dimension) {
    if (fixed) return fixed;
    if (!registers) return spelling.texts?.[1] ?? spelling.samples?.[1] ?? '1';
    if (constants !== 'none' && this.below(8) === 0) return this.pick(['1', '0x1234']);
    const files = Object.keys(registers.alignment);
    const file = files.includes('v') && this.below(3) ? 'v' : this.pick(files);
    let { width } = registers;
    if (widthVaries && form.encoding === 'image' && !form.mnemonic.includes('bvh')) {
      width =
        role === 'vaddr'
          ? (form.addressWidths?.[dimension] ?? width)
          : form.mnemonic.includes('gather')
            ? 4
            : 1;
      if (role === 'vaddr' && width > 1 && form.addressWidths && this.below(2)) {
        return `[${Array.from({ length: width }, () => `v${this.below(99)}`).join(', ')}]`;
      }
    }
    const step = Math.max(registers.alignment[file], Math.min(width, 2));
    const half =
      registers.halves && file === 'v' ? this.pick(this.usesHalves ? ['.l', '.h'] : ['']) : '';
    return tuple(file, step * this.below(file === 'ttmp' ? 2 : 16), width) + half;
  }

  mutate(text) {
    const [opcode] = text.split(' ');
    const rest = text.slice(opcode.length);
    const registers = [...rest.matchAll(REGISTER)];
    const kind = this.below(registers.length > 0 ? 13 : 4);
    if (kind === 0) {
      const at = 2 + this.below(opcode.length - 2);
      return opcode.slice(0, at) + this.pick(['', 'x', '3']) + opcode.slice(at + 1) + rest;
    }
    if (kind === 1) {
      const other = this.pick(chipsWithTables().filter(({ name }) => /^gfx\d+[0a]$/.test(name)));
      return mutatorFor(other, other.waveSizes[0], this.below(2 ** 24)).instruction();
    }
    if (kind === 2)
      return (
        opcode.replace(/(_e32|_e64|_sdwa|_dpp)*$/, this.pick(['_e32', '_e64', '_sdwa', '_dpp'])) +
        rest
      );
    if (kind === 3)
      return this.below(2)
        ? `${text} ${this.pick(FLAGS)}`
        : text.replace(/ \S+$/, '').replace(/,$/, '');
    const { 0: old, 1: file, 2: one, 3: low = one, 4: high = one, index } = this.pick(registers);
    const [first, count] = [Number(low), high - low + 1];
    const replacement = [
      () => tuple(file, first, this.pick([1, 2, 3, 4, 8, 13, count + 1])),
      () => tuple(file, first, Math.max(1, count + this.pick([-1, 1]))),
      () => tuple(file, first + this.pick([1, 2]), count),
      () =>
        tuple(
          file,
          Math.max(0, this.pick([12, 16, 102, 104, 106, 128, 256, 300]) - this.pick([0, count])),
          count,
        ),
      () => tuple(this.pick(['v', 's', 'a', 'ttmp']), first, count),
      () => tuple(this.pick(['v', 's']), first & ~3, count),
      () => this.pick(NAMES),
      () => this.pick(registers)[0],
      () => this.pick(['0', '1.0', '0x4321']),
    ][kind - 4]();
    const after = rest.slice(index + old.length);
    return (
      opcode +
      rest.slice(0, index) +
      replacement +
      (/^v\d/.test(replacement) ? after : after.replace(/^\.[lh]/, ''))
    );
  }
}

const mutators = new Map();

function mutatorFor(chip, waveSize, seed) {
  const key = `${chip.name} ${waveSize}`;
  if (!mutators.has(key)) mutators.set(key, new Mutator(seed, chip, waveSize));
  return Object.assign(Object.create(mutators.get(key)), { state: seed });
}

/** llvm-mc's first error on each line that has one, by the line's index. */
function refusals(llvmMc, lines, cpu, features) {
  const flags = ['-triple=amdgcn-amd-amdhsa', `-mcpu=${cpu}`, `-mattr=${features}`];
  const input = `${lines.join('\n')}\n`;
  const { stderr, status, error } = spawnSync(llvmMc, flags, {
    input,
    stdio: ['pipe', 'ignore', 'pipe'],
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
    timeout: 120_000,
  });
  if (error || status === null)
    throw error ?? new Error(`llvm-mc crashed on ${cpu}: ${stderr.slice(-2000)}`);
  const errors = [...stderr.matchAll(/^<stdin>:(\d+):\d+: error: (.*)/gm)].reverse();
  return new Map(errors.map(([, line, message]) => [line - 1, message]));
}

/** gpuc's findings by the line's index. Lines are read together, so that they share shapes. */
function findings(lines, cpu, features) {
  const format = assemblyFormats.find(({ name }) => name === 'asm');
  const found = new Map();
  const rest = [...lines];
  for (;;) {
    try {
      const source = createSourceFile('k.s', `${rest.join('\n')}\ns_endpgm\n`);
      const module = format.read(source, { target: { cpu, features }, validate: true });
      for (const { location, repeats = [], message } of module.validate()) {
        for (const { line } of [location, ...repeats]) found.set(line - 1, message);
      }
      return found;
    } catch (error) {
      const at = isGpucError(error) ? error.diagnostic.location.line - 1 : -1;
      if (at < 0 || found.has(at)) throw error;
      found.set(at, error.message);
      rest[at] = '';
    }
  }
}

/** Mutates `count` instructions that llvm-mc accepts, in one run of it. */
export function compareWithLlvm(llvmMc, chip, seed, count) {
  const waveSize = chip.waveSizes[(seed + chip.elfNumber) % chip.waveSizes.length];
  const usesHalves = chip.generation >= 11 && (seed + (chip.elfNumber >> 1)) % 2 === 0;
  const features = `+wavefrontsize${waveSize},${usesHalves ? '+' : '-'}real-true16`;
  const mutator = mutatorFor(chip, waveSize, Math.imul(seed, 0x2545f491) + chip.elfNumber * 7919);
  mutator.usesHalves = usesHalves;
  const lines = Array.from({ length: count * 2 }, () => mutator.instruction()).flatMap((text) => {
    let mutated = text;
    while (mutated === text) mutated = mutator.mutate(text);
    return [text, mutated];
  });
  const refused = refusals(llvmMc, lines, chip.name, features);
  const found = findings(lines, chip.name, features);
  const originals = [...lines.keys()]
    .filter((at) => at % 2 === 0 && !refused.has(at))
    .slice(0, count);
  const mutations = originals.map((at) => at + 1);
  // As the manual says: the order of modifiers, the names in `hwreg`, and one old spelling.
  const isDocumented = (at) =>
    FLAGS.some((flag) => lines[at] === `${lines[at - 1]} ${flag}`) ||
    refused.get(at).includes('hardware register') ||
    (/^gfx(90.|9-generic)$/.test(chip.name) && PAIR_AND_BASE.test(lines[at]));
  const unflagged = mutations.filter((at) => refused.has(at) && !found.has(at));
  const show = (at, why) =>
    `${chip.name} wave${waveSize}${usesHalves ? '+halves' : ''}: ${lines[at]} ; ${why.get(at)}`;
  return {
    mutations: mutations.length,
    rejected: mutations.filter((at) => refused.has(at)).length,
    missed: unflagged.filter((at) => !isDocumented(at)).map((at) => show(at, refused)),
    documented: unflagged.filter(isDocumented).map((at) => show(at, refused)),
    falseAlarms: [...lines.keys()]
      .filter((at) => !refused.has(at) && found.has(at))
      .map((at) => show(at, found)),
  };
}
