// Compares what gpuc says of each form of an instruction set with what the table says.
import { firstRegister, registerCount, registerRange } from '@gpuc/ir';
import { decoderFor, instructionText } from '../src/isa/decode/index.js';
import { parseAssemblyRegister, registerName } from '../src/isa/registers.js';
import { DEPARTURES } from '../src/isa/table/departures.js';
import { describeAll } from './described.js';
import { encode, formsOf, partnerOf } from './examples.js';

const UNITS = {
  sop: ['salu', 'control'],
  smem: ['smem'],
  ds: ['ds'],
  ldsdir: ['ldsdir'],
  mubuf: ['buffer'],
  mtbuf: ['buffer'],
  image: ['image', 'tensor'],
  export: ['export'],
};

function unitsFor({ encoding, classes }) {
  if (encoding === 'flat')
    return [['global', 'scratch'].find((c) => classes.includes(c)) ?? 'flat'];
  return UNITS[encoding.replace(/^sop.$/, 'sop')] ?? ['valu'];
}

const firstValues = new WeakMap();

/** The value of an operand that names the register with this number, in any file that it takes. */
function valueNaming({ spelling, registers, widthVaries }, vector, scalar) {
  if (!firstValues.has(spelling)) {
    const starts = spelling.texts.map((text) => /^([vas])\[?(\d+)/.exec(text)?.slice(1).join(''));
    firstValues.set(spelling, new Map([...starts.entries()].reverse().map(([i, s]) => [s, i])));
  }
  const values = firstValues.get(spelling);
  const found = values.get(`v${vector}`) ?? values.get(`a${vector}`) ?? values.get(`s${scalar}`);
  return found ?? (widthVaries && registers ? vector : 0);
}

/** Words in which no two operands share a register, and no modifier is set that need not be. */
function exampleOf(form, chip) {
  const words = new Int32Array(7);
  // A call that leaves its return address elsewhere is not followed.
  let [vector, scalar] = [0, /^s_swap/.test(form.mnemonic) ? 30 : 0];
  const choose = (field) => {
    if (field.registers !== undefined) {
      const value = valueNaming(field, vector, scalar);
      const room = Math.ceil((field.widthVaries ? 16 : field.registers.width) / 4) * 4;
      if (field.spelling.texts[value]?.startsWith('s')) scalar += room;
      else vector += room;
      return value;
    }
    if (field.name === 'dmask') return form.mnemonic.includes('cmpswap') ? 3 : 1;
    if (field.name === 'dst_sel') return field.spelling.texts.indexOf('dst_sel:DWORD');
    const texts = field.spelling.texts ?? field.spelling.samples;
    return texts.findIndex(
      (text) => typeof text === 'string' && !/^([sv]\d|ttmp|vcc|m0|exec|null)/.test(text),
    );
  };
  const partner = partnerOf(form, chip);
  // The first half goes last, since it has the bit that makes the two results' parities differ.
  const halves = [form, partner].filter(Boolean).sort((a, b) => (a.encoding < b.encoding ? 1 : -1));
  for (const half of halves) encode(words, half, choose);
  return words;
}

function registersIn(text, waveSize) {
  const names = text.match(/[a-z_]\w*(\[[\d:]+\])?/g) ?? [];
  return names.flatMap((name) => {
    const isMask = waveSize === 32 && (name === 'exec' || name === 'vcc');
    const range = parseAssemblyRegister(isMask ? `${name}_lo` : name);
    return range ? unitsIn([range]) : [];
  });
}

function unitsIn(ranges) {
  return ranges.flatMap((range) =>
    Array.from({ length: registerCount(range) }, (_, at) =>
      registerName(registerRange(firstRegister(range) + at, 1)),
    ),
  );
}

/** Each register that the table has an instruction read or write, with the role that it has there. */
function tableRegisters(instruction, waveSize) {
  const [reads, writes] = [new Map(), new Map()];
  for (const { form, operands } of [instruction, instruction.dual].filter(Boolean)) {
    form.operands.forEach(({ role, access, registers, fixed }, at) => {
      if (registers === undefined && fixed === undefined) return;
      for (const unit of registersIn(operands[at], 64)) {
        if (access !== 'write') reads.set(unit, role);
        if (access !== 'read') writes.set(unit, role);
      }
    });
    for (const name of form.implicitReads) {
      for (const unit of registersIn(name, waveSize)) reads.set(unit, name);
    }
    for (const name of form.implicitWrites) {
      for (const unit of registersIn(name, waveSize)) writes.set(unit, name);
    }
  }
  return { reads, writes };
}

function* differences(form, instruction, description, waveSize) {
  const { info, known } = description;
  if (!known) return yield 'unknown';
  const table = tableRegisters(instruction, waveSize);
  const [reads, writes, kept] = [
    description.reads,
    description.writes,
    description.partialWrites,
  ].map((ranges) => new Set(unitsIn(ranges)));
  const label = (unit) =>
    table.writes.get(unit) ??
    table.reads.get(unit) ??
    unit.replace(/_(lo|hi)$/, '').replace(/^([vas])\d+$/, 'other registers');
  // To keep part of a register is to read it.
  for (const unit of table.reads.keys()) {
    if (!reads.has(unit) && !kept.has(unit)) yield `does not read ${label(unit)}`;
  }
  for (const unit of table.writes.keys())
    if (!writes.has(unit)) yield `does not write ${label(unit)}`;
  for (const unit of reads) if (!table.reads.has(unit)) yield `reads ${label(unit)}`;
  for (const unit of writes) if (!table.writes.has(unit)) yield `writes ${label(unit)}`;
  if (!unitsFor(form).includes(info.unit)) yield `unit ${info.unit}`;
  const has = (name) => form.classes.includes(name);
  const facts = {
    transcendental: [info.class.endsWith('transcendental'), has('transcendental')],
    matrix: [info.class === 'matrix', has('mai') || has('wmma')],
    dot: [info.class === 'dot', has('dot')],
    loads: [info.loads, has('loads')],
    stores: [info.stores, has('stores')],
  };
  for (const [name, [ours, theirs]] of Object.entries(facts)) {
    if (ours !== theirs && instruction.dual === undefined) yield `${ours ? '' : 'not '}${name}`;
  }
}

/** `excused` has the departures that were needed. */
export async function disagreementsOn(chip) {
  const [found, excused] = [new Set(), new Set()];
  let compared = 0;
  for (const waveSize of chip.waveSizes) {
    const isOwn = (form) =>
      waveSize === chip.waveSizes[0] || form.waveSize || form.encoding[0] === 's';
    const examples = formsOf(chip, waveSize)
      .filter(isOwn)
      .map((form) => ({
        form,
        decoded: decoderFor(chip, waveSize).decode(exampleOf(form, chip), 0, 7),
      }));
    for (const { form } of examples.filter(({ decoded }) => decoded === undefined)) {
      found.add(`${form.opcode}: no example`);
    }
    const valid = examples.filter(({ decoded }) => decoded !== undefined);
    // A function each, so that no instruction changes the mode of the next.
    const lines = valid.map(({ decoded }, at) => `f${at}: ${instructionText(decoded)}\ns_endpgm\n`);
    const target = { cpu: chip.name, features: `+wavefrontsize${waveSize}` };
    const described = await describeAll('forms.s', lines.join(''), target);
    const byLine = new Map(described.map((each) => [each.instruction.location.line, each]));
    valid.forEach(({ form, decoded }, at) => {
      compared++;
      const description = byLine.get(2 * at + 1)?.description ?? { known: false };
      for (const what of differences(form, decoded, description, waveSize)) {
        const departure = DEPARTURES.find(
          (d) => d.what.test(what) && d.mnemonics.test(form.mnemonic),
        );
        if (departure !== undefined) excused.add(departure);
        else found.add(`${form.opcode}: ${what}`);
      }
    });
  }
  return { compared, disagreements: [...found], excused };
}
