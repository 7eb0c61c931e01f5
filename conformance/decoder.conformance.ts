// The decoder's text beside llvm-objdump's. GPUC_OBJECTS may name a folder of more code objects.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { readCodeObject } from '../packages/target-amdgpu/src/asm/binary/code-object.js';
import { findChip } from '../packages/target-amdgpu/src/isa/chips.js';
import { decoderFor, instructionText } from '../packages/target-amdgpu/src/isa/decode/index.js';
import { formsOf, instructionSets } from '../packages/target-amdgpu/test/examples.js';
import { randomExample, seeded } from '../packages/target-amdgpu/test/examples.js';
import { runTool } from '../test/support/llvm.js';
import { corpusSample, full } from './support.js';

const folder = mkdtempSync(join(tmpdir(), 'gpuc-decoder-'));
afterAll(() => rmSync(folder, { recursive: true }));

function assemble(source, chip) {
  const path = join(folder, 'k.o');
  const target = ['-triple=amdgcn-amd-amdhsa', `-mcpu=${chip}`];
  runTool('llvm-mc-22', [...target, '-filetype=obj', '-o', path, source]);
  return path;
}

/** By address. Left out are LLVM's remarks on register banks, and its `|v1, vcc|` for `|v1|, vcc`. */
function listed(path, chip, waveSize) {
  const features = `+wavefrontsize${waveSize}${chip.generation >= 11 ? ',+real-true16' : ''}`;
  const { stdout } = runTool('llvm-objdump-22', ['-dz', `--mattr=${features}`, path]);
  const texts = new Map();
  for (const [, text, address] of stdout.matchAll(/^\t(.*?) *\/\/ ([\dA-F]+):/gm)) {
    const plain = text.replace(/ ?\/\*v[[\d:\].lh]+\*\//g, '').replace(/ *;.*/, '');
    texts.set(
      parseInt(address, 16),
      plain.replace(/\s+/g, ' ').replace(/(, vcc\w*)([|)])/, '$2$1'),
    );
  }
  return texts;
}

function differencesIn(path) {
  const { chip, features, sections } = readCodeObject(path, readFileSync(path), {});
  const theirs = listed(path, chip, features.includes('size64') ? 64 : chip.waveSizes[0]);
  const instructions = sections.flatMap(({ items }) =>
    items.filter((i) => i.kind === 'instruction'),
  );
  const differences = instructions.flatMap(({ from: { stretch }, at, text, problem }) => {
    const expected = theirs.get(
      stretch.section.address + stretch.offset + stretch.skipped + at * 4,
    );
    // LLVM gives up on some words whose unused fields AMD's own assembler left zero.
    const agrees = text === expected || expected?.startsWith('.long');
    return agrees && problem === undefined ? [] : [`${expected} | ${text}`];
  });
  return differences.slice(0, 5);
}

describe("the decoder's text is llvm-objdump's", () => {
  it.each(corpusSample('.s'))('on $title', ({ path, chip }) => {
    expect(differencesIn(assemble(path, chip))).toEqual([]);
  });

  const more = process.env.GPUC_OBJECTS;
  const names = more ? readdirSync(more, { recursive: true, encoding: 'utf8' }) : [];
  it.each(names.filter((name) => /\.(co|hsaco)$/.test(name)))('on %s', (name) => {
    expect(differencesIn(join(more, name))).toEqual([]);
  });

  const sets = full ? instructionSets() : ['gfx803', 'gfx950', 'gfx1030', 'gfx1250'].map(findChip);
  const modes = sets.flatMap((chip) => chip.waveSizes.map((waveSize) => [chip.name, waveSize]));
  it.each(modes)('on every form of %s in wave%i', (name, waveSize) => {
    const chip = findChip(name);
    const decoder = decoderFor(chip, waveSize);
    const random = seeded(waveSize);
    // llvm-objdump crashes on this one.
    const forms = formsOf(chip, waveSize).filter(({ mnemonic }) => mnemonic !== 'v_madmk_f16');
    const examples = forms.flatMap((form) =>
      Array.from({ length: 3 }, () => randomExample(form, chip, random)).flatMap((words) => {
        const instruction = decoder.decode(words, 0, words.length);
        return instruction
          ? [{ form, instruction, words: words.subarray(0, instruction.size / 4) }]
          : [];
      }),
    );
    const source = join(folder, 'forms.s');
    const slotOf = ({ words }) => `.p2align 5\n.long ${words.join(',')}\n`;
    writeFileSync(source, examples.map(slotOf).join(''));
    const theirs = listed(assemble(source, name), chip, waveSize);
    const differences = examples
      .map(({ instruction }, at) => [theirs.get(at * 32), instructionText(instruction)])
      .filter(([text, ours]) => text !== ours && !isExcused(text, ours));
    expect(differences.slice(0, 5)).toEqual([]);
    const decoded = new Set(examples.map(({ form }) => form));
    expect(forms.filter((form) => !decoded.has(form)).map(({ opcode }) => opcode)).toEqual([]);
  });
});

function isExcused(text, ours) {
  // Fields of a hint that have no name are shown as a number.
  if (ours.startsWith('s_delay_alu 0x')) return text.includes('/* invalid');
  // Where LLVM has no opcode for the width that the modifiers give, it shows another width.
  const withoutWidths = (line) => line.replace(/([va])\[(\d+):\d+\]/g, '$1$2');
  return ours.startsWith('image_') && withoutWidths(text) === withoutWidths(ours);
}
