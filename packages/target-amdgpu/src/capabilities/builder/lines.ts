import { GpucError, isGpucError, messageOf, type Location } from '@gpuc/ir';
import { opcodeOf } from '../../asm/code/instruction.js';
import { OperandParser, type Decoded } from '../../asm/syntax/operands.js';
import { Symbols } from '../../asm/syntax/symbols.js';
import { Validator } from '../../asm/validate/validator.js';
import { opcodeInfo, type OpcodeInfo } from '../../isa/opcodes/index.js';
import { rolesOf, type Roles } from '../../isa/roles.js';
import type { AmdgpuSubtarget } from '../../machine/subtarget.js';

/** One instruction that the chip has, in the syntax of assembly. */
export interface Line {
  readonly text: string;
  readonly decoded: Decoded;
  readonly info: OpcodeInfo;
  readonly roles: Roles;
}

/** Reads lines apart from any file, so that they mean the same in both formats. */
export class LineReader {
  private readonly parser = new OperandParser(new Symbols(() => undefined), () => false);
  private readonly validator: Validator;
  private readonly known = new Map<string, Line>();

  constructor(private readonly subtarget: AmdgpuSubtarget) {
    this.validator = new Validator(subtarget.chip, subtarget.waveSize, true);
  }

  read(text: string, location: Location): Line {
    let line = this.known.get(text);
    if (line === undefined) {
      const read = this.lineOrFault(text.trim());
      if (typeof read === 'string') throw unbuildable(text, read, location);
      this.known.set(text, (line = read));
    }
    return line;
  }

  private lineOrFault(text: string): Line | string {
    if (!/^[a-z][^\n;]*$/i.test(text)) return 'it is not one instruction';
    const opcode = opcodeOf(text);
    const unknown = this.validator.mnemonicFault(opcode);
    if (unknown !== undefined) return unknown;
    const info = opcodeInfo(opcode);
    if (info.flow !== 'next') return 'it changes the flow of control';
    let decoded: Decoded;
    try {
      decoded = this.parser.decode(opcode, text, 0);
    } catch (error) {
      return isGpucError(error) ? error.diagnostic.message : messageOf(error);
    }
    const symbol = decoded.operands.find(({ kind }) => kind === 'symbol');
    const fault = this.validator.operandFault(decoded);
    if (fault !== undefined) return fault;
    if (symbol?.kind === 'symbol') return `'${symbol.text}' is neither a register nor a number`;
    const { chip, waveSize } = this.subtarget;
    return { text, decoded, info, roles: rolesOf(info, chip, waveSize) };
  }
}

export function unbuildable(text: string, reason: string, location: Location): GpucError {
  return new GpucError('edit', `can't build '${text}': ${reason}`, location);
}
