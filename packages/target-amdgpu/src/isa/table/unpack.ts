import { correctedForms } from './overlay.js';
import type * as Packed from './packed.js';
import { expandRuns } from './runs.js';
import type { StoredTable } from './stored.js';
import type { Encoding, Form, InstructionTable, Modifier, Operand, Spelling } from './types.js';

const SUFFIX = /(?:_e64_dpp|_e32|_e64|_sdwa|_dpp)$/;

/** Whether a form is one of those that a suffix asks for. LLVM prints none where there is no choice. */
function fitsSuffix({ suffix, encoding }: Form, wanted: string): boolean {
  if (suffix === wanted) return true;
  if (suffix !== '') return false;
  if (encoding === 'dpp' || encoding === 'sdwa') return wanted === `_${encoding}`;
  const isLong = encoding === 'vop3' || encoding === 'vop3p' || encoding === 'vinterp';
  return wanted === (isLong ? '_e64' : '_e32');
}

export class UnpackedTable implements InstructionTable {
  readonly aliases: Readonly<Record<string, string>>;
  readonly namedRegisters: readonly string[];
  private readonly bySpelling = new Map<string, readonly Form[]>();
  private readonly byMnemonic = new Map<string, readonly Form[]>();
  private readonly spellings: (Spelling | undefined)[] = [];
  private readonly operands: (Operand | undefined)[] = [];
  private readonly modifiers: (Modifier | undefined)[] = [];
  private readonly symbolTexts: Partial<Record<Packed.SymbolKind, (string | undefined)[]>> = {};

  constructor(
    readonly name: string,
    readonly stored: StoredTable,
    readonly generation: number,
  ) {
    this.aliases = stored.whole('aliases');
    this.namedRegisters = stored.whole('namedRegisters');
  }

  mnemonics(): string[] {
    return Object.keys(this.stored.whole('rows'));
  }

  forms(spelling: string): readonly Form[] {
    let forms = this.bySpelling.get(spelling);
    if (forms === undefined) {
      const suffix = SUFFIX.exec(spelling)?.[0] ?? '';
      const name = spelling.slice(0, spelling.length - suffix.length);
      forms = this.formsOf(Object.hasOwn(this.aliases, name) ? this.aliases[name] : name);
      if (suffix !== '') forms = forms.filter((form) => fitsSuffix(form, suffix));
      this.bySpelling.set(spelling, forms);
    }
    return forms;
  }

  /** The encoding that LLVM prints as exactly this opcode, if any. It unpacks nothing. */
  encodingOfPrinted(opcode: string): Encoding | undefined {
    const { stored } = this;
    const suffix = SUFFIX.exec(opcode)?.[0] ?? '';
    const mnemonic = opcode.slice(0, opcode.length - suffix.length);
    return stored
      .rowsOf(mnemonic)
      .map((row) => stored.item('shapes', row[0]))
      .find((shape) => shape.suffix === suffix)?.encoding;
  }

  /** The text of each value. */
  symbols(kind: Packed.SymbolKind): readonly (string | undefined)[] {
    return (this.symbolTexts[kind] ??= expandRuns(this.stored.whole('symbols')[kind]));
  }

  /** One for each of the mnemonic's rows, in their order. */
  formsOf(mnemonic: string): readonly Form[] {
    let forms = this.byMnemonic.get(mnemonic);
    if (forms === undefined) {
      const rows = this.stored.rowsOf(mnemonic).map((row) => this.uncorrected(mnemonic, row));
      forms = correctedForms(rows, this.generation);
      this.byMnemonic.set(mnemonic, forms);
    }
    return forms;
  }

  /** As LLVM has it. */
  private uncorrected(mnemonic: string, [shapeId, ...match]: Packed.Row): Form {
    const shape = this.stored.item('shapes', shapeId);
    return {
      ...shape,
      waveSize: shape.waveSize,
      mnemonic,
      opcode: mnemonic + shape.suffix,
      match,
      operands: shape.operands.map((id) => (this.operands[id] ??= this.operand(id))),
      modifiers: shape.modifiers.map((id) => (this.modifiers[id] ??= this.modifier(id))),
    };
  }

  private operand(id: number): Operand {
    const operand = this.stored.item('operands', id);
    return {
      role: operand.role,
      access: operand.access,
      bits: operand.bits,
      spelling: this.spelling(operand.spelling),
      registers:
        operand.registers === undefined
          ? undefined
          : this.stored.item('registers', operand.registers),
      fixed: operand.fixed,
      isLaneMask: operand.isLaneMask ?? false,
      widthVaries: operand.widthVaries ?? false,
      constants: operand.constants ?? 'none',
      literalType: operand.literalType,
      negBit: operand.negBit ?? -1,
      absBit: operand.absBit ?? -1,
      sextBit: operand.sextBit ?? -1,
    };
  }

  private modifier(id: number): Modifier {
    const { name, bits, spelling } = this.stored.item('modifiers', id);
    return { name, bits, spelling: this.spelling(spelling) };
  }

  private spelling(id: number): Spelling {
    const spelling = this.stored.item('spellings', id);
    return (this.spellings[id] ??=
      'runs' in spelling ? new ListedSpelling(spelling.runs) : { kind: 'number', ...spelling });
  }
}

/** Only the decoder needs the texts, so they are made when it asks. */
class ListedSpelling {
  readonly kind = 'listed';
  private expanded: readonly (string | undefined)[] | undefined = undefined;

  constructor(private readonly runs: readonly Packed.Run[]) {}

  get texts(): readonly (string | undefined)[] {
    return (this.expanded ??= expandRuns(this.runs));
  }
}
