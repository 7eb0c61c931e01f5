import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createSourceFile } from '@gpuc/ir';
import { onTestFinished } from 'vitest';
import { runTool } from '../../../../test/support/llvm.js';
import { Layout } from '../../src/asm/code/layout.js';
import { operandRanges } from '../../src/asm/edit/spelling.js';
import { assemblyFormats } from '../../src/asm/index.js';

export const formatNamed = (name) => assemblyFormats.find((format) => format.name === name);

export function read(text, cpu = 'gfx942', { name = 'k.s', ...options } = {}) {
  return formatNamed('asm').read(createSourceFile(name, text), { target: { cpu }, ...options });
}

export const lines = (...all) => all.join('\n') + '\n';

export const instructionsOf = (module) =>
  module.functions.flatMap((func) => func.blocks.flatMap((block) => block.instructions));

export const textsOf = (module) => instructionsOf(module).map(({ text }) => text);

export const find = (module, start, nth = 0) =>
  instructionsOf(module).filter(({ text }) => text.startsWith(start))[nth];

/** The first instruction of each block that control may pass to. */
export const successorsOf = ({ block }) => block.successors.map(({ first }) => first.text);

export function failureOf(action) {
  try {
    action();
  } catch (error) {
    if (error.diagnostic === undefined) throw error;
    const { rule, message, location } = error.diagnostic;
    return { rule, message, line: location?.line, location };
  }
  throw new Error('it did not fail');
}

export function folderWith(files) {
  const folder = mkdtempSync(join(tmpdir(), 'gpuc-asm-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export function llvmMc(text, cpu, ...flags) {
  return runTool('llvm-mc-22', ['-triple=amdgcn-amd-amdhsa', `-mcpu=${cpu}`, ...flags], text)
    .stdout;
}

/** The instructions that llvm-mc makes of the text, each with its size. */
export function assembled(text, cpu, ...flags) {
  const matches = llvmMc(text, cpu, '-show-encoding', ...flags).matchAll(
    /^\t([a-z].*?)\s*; encoding: \[(.*)\]/gm,
  );
  return [...matches].map(([, code, bytes]) => ({
    text: code,
    bytes,
    size: bytes.split(',').length,
  }));
}

/** An instruction written again from its decoded fields. Only `-`, `|..|` and the like are copied. */
export function reprint({ opcode, operands, modifiers, dual, text = '' }) {
  const spell = (operand) => {
    if (operand.kind === 'list') return `[${operand.registers.map(spell).join(', ')}]`;
    if (operand.kind === 'special') return operand.name;
    if (operand.kind === 'symbol') return operand.text;
    if (operand.kind === 'immediate') {
      const whole =
        operand.float && Number.isInteger(operand.value) && Math.abs(operand.value) < 1e21;
      return whole ? operand.value.toFixed(1) : String(operand.value);
    }
    const { file, first, count, half } = operand;
    return (
      (count === 1 ? file + first : `${file}[${first}:${first + count - 1}]`) +
      (half ? `.${half}` : '')
    );
  };
  const ranges = operandRanges(text);
  const wrap = (spelled, { kind }, at) => {
    const written = text.slice(ranges[at]?.start ?? text.length);
    const [opening] = /^(?:[-|]|(?:abs|neg|sext|lit)\()*/.exec(written);
    if (kind === 'symbol' || (kind === 'immediate' && !/[|(]/.test(opening))) return spelled;
    const closing = [...opening.replace(/[^|(]/g, '').replaceAll('(', ')')].reverse().join('');
    return (kind === 'immediate' ? opening.replace(/-$/, '') : opening) + spelled + closing;
  };
  const called = /cnt(_sat)?$|^(depctr_|inst|hwreg|sendmsg|gpr_idx)/;
  const spellModifier = ({ name, value, argument }) => {
    if (argument === '') return name;
    return called.test(name) ? `${name}(${value ?? argument})` : `${name}:${value ?? argument}`;
  };
  const [first, second] = [
    operands.map((operand, at) => wrap(spell(operand), operand, at)).join(', '),
    modifiers.map(spellModifier),
  ];
  const after = second.join(opcode === 's_delay_alu' ? ' | ' : ' ');
  const body = opcode.startsWith('s_setreg') ? `${after}, ${first}` : `${first} ${after}`;
  return `${opcode} ${body.trim()}`.trim() + (dual ? ` :: ${reprint(dual)}` : '');
}

/** Every instruction of the file, unreached padding too, with the size that the reader gives it. */
export function sized({ program }) {
  const { starts } = new Layout(program);
  return program.items
    .filter((item) => item.kind === 'instruction')
    .map((item) => ({ instruction: item, size: starts[item.index + 1] - starts[item.index] }));
}
