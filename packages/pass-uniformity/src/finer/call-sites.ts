import type { LlvmFunction, LlvmInstruction, LlvmModule, LlvmValue } from '@gpuc/ir';

/** The parts of a module that may name a function, but of which the model keeps only the text. */
const UNMODELLED_MENTIONS = /\b(?:prefix|prologue|personality|module\s+asm)\s+\S.*/g;
const SYMBOL = /[\w$.]+/g;

export function isLocalToModule({ global }: LlvmFunction): boolean {
  return global.keywords.includes('internal') || global.keywords.includes('private');
}

/** The functions that can be entered only by calls in this module, each with those calls. */
export function findCallSites(module: LlvmModule): Map<LlvmFunction, LlvmInstruction[]> {
  const sites = new Map<LlvmFunction, LlvmInstruction[]>();
  const escaped = new Set<LlvmFunction | undefined>();
  const escapeNamesIn = (text: string): void => {
    for (const [name] of text.matchAll(SYMBOL)) escaped.add(module.global(name)?.definition);
  };
  const escape = (value: LlvmValue): void => {
    for (const pending = [value]; pending.length > 0;) {
      const part = pending.pop();
      if (part?.kind === 'global') escaped.add(part.definition);
      else if (part?.kind === 'asm') escapeNamesIn(part.assembly);
      else if (part?.kind === 'constant') for (const inner of part.operands) pending.push(inner);
    }
  };

  for (const { initializer } of module.globals) if (initializer !== undefined) escape(initializer);
  for (const [text] of module.source.text.matchAll(UNMODELLED_MENTIONS)) escapeNamesIn(text);
  for (const { instructions } of module.functions.flatMap(({ blocks }) => blocks)) {
    for (const instruction of instructions) {
      const callee = directCalleeOf(instruction);
      (callee ? instruction.operands.slice(0, -1) : instruction.operands).forEach(escape);
      if (callee === undefined || !isLocalToModule(callee)) continue;
      const calls = sites.get(callee) ?? [];
      sites.set(callee, calls);
      calls.push(instruction);
    }
  }
  return new Map([...sites].filter(([callee]) => !escaped.has(callee)));
}

/** A call with other types than the function's own fills its arguments from unknown registers. */
function directCalleeOf({ callee, arguments: given }: LlvmInstruction): LlvmFunction | undefined {
  const func = callee?.kind === 'global' ? callee.definition : undefined;
  return func?.arguments.every(({ type }, index) => given.at(index)?.type === type)
    ? func
    : undefined;
}
