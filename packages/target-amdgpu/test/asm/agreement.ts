import { join } from 'node:path';
import { runTool, tryTool } from '../../../../test/support/llvm.js';
import { parseListedInstruction } from '../../src/asm/binary/listing.js';
import { read } from './support.js';

const SECTION_ALIGNMENT = 2 ** 16;

/** Only these show their operands, which tests fill with the values that they want compared. */
function summary(address, opcode, numbers) {
  const shown = /^s_(mov_b32|movk_i32|nop|sleep|c?branch)/.test(opcode) ? numbers() : [];
  return [`${address}:`, opcode.replace(/_(e32|e64|dpp|sdwa)/g, ''), ...shown].join(' ');
}

/** The disassembler shows the bits of an inline float as that float. */
function listedNumber(text) {
  const value = Number(text.replace(/^s(?=\d)|^lit\(|\)$/g, ''));
  return text.includes('.') ? new Int32Array(Float32Array.of(value).buffer)[0] : value | 0;
}

const withoutPadding = (sections) =>
  sections
    .map((code) => code.filter((line) => !/: (s_nop 0|s_code_end)$/.test(line)))
    .filter((code) => code.length > 0);

/** The instructions in each section of llvm-mc's object, with their addresses; else its complaint. */
export function codeByLlvm(text, cpu, folder, triple = 'amdgcn-amd-amdhsa') {
  const object = join(folder, 'k.o');
  const flags = [`-triple=${triple}`, `-mcpu=${cpu}`, `-I${folder}`, '-filetype=obj', '-o', object];
  const { status, stderr } = tryTool('timeout', ['2', 'llvm-mc-22', ...flags], text);
  if (status !== 0) return /error: (.*)/i.exec(stderr)?.[1] ?? 'it crashed';
  const listing = runTool('llvm-objdump-22', ['-dz', `--mcpu=${cpu}`, object]).stdout;
  const summarise = ({ address, text, size, word }) => {
    const [opcode, ...operands] = text.split(/,? /);
    const numbers = operands.map(listedNumber);
    const target = address + size + ((word << 16) >> 14);
    return summary(address, opcode, () => (opcode.includes('branch') ? [target] : numbers));
  };
  return withoutPadding(
    listing.split('Disassembly of section').map((section) =>
      section
        .split('\n')
        .flatMap((line) => parseListedInstruction(line) ?? [])
        .filter(({ text }) => !text.startsWith('.'))
        .map(summarise),
    ),
  );
}

/** The same, as gpuc reads it. What it can't follow stands as its problem. */
export function codeByGpuc(text, cpu, folder, triple = 'amdgcn-amd-amdhsa') {
  const { program, walk } = read(text, cpu, { name: join(folder, 'k.s'), target: { cpu, triple } });
  const addressOf = ({ index }) => program.layout.starts[index] % SECTION_ALIGNMENT;
  const numberOf = (operand) =>
    operand.first ?? (operand.value === undefined ? '?' : operand.value | 0);
  const sections = [[]];
  let first = 0;
  for (const item of program.items) {
    if (item.kind === 'end') [first] = [item.index + 1, sections.push([])];
    if (item.kind !== 'instruction') continue;
    const numbers = () =>
      item.opcode.includes('branch')
        ? (walk.targets.get(item) ?? []).map(addressOf)
        : item.operands.map(numberOf);
    const address = program.layout.isExact(first, item.index) ? addressOf(item) : '?';
    sections.at(-1).push(item.problem ?? summary(address, item.opcode, numbers));
  }
  return withoutPadding(sections);
}
