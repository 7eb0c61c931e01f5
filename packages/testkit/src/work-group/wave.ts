import { comparison, SCALAR_LOGIC, scramble, VECTOR } from './alu.js';

export const LANES = 64;

const ALL_LANES = Array.from({ length: LANES }, (_, lane) => lane);
const ZEROS = ALL_LANES.map(() => 0);

export interface Statement {
  readonly line: number;
  readonly opcode: string;
  readonly operands: readonly string[];
  /** `offset:16` gives 16, `vmcnt(2)` gives 2, and a flag gives 1. */
  readonly modifiers: ReadonlyMap<string, number>;
}

/** The registers of one wave of 64 lanes, and its arithmetic. */
export class Wave {
  scc = false;
  /** The lanes that run; undefined once exec has been written. */
  private running: number[] | undefined;
  private readonly scalars = new Map<string, number>();
  private readonly vectors = new Map<string, readonly number[]>();

  constructor(
    readonly index: number,
    workItems: number,
    private readonly argument: (name: string) => number,
  ) {
    this.vectors.set(
      'v0',
      ALL_LANES.map((lane) => index * LANES + lane),
    );
    this.setMask('exec', (lane) => index * LANES + lane < workItems);
  }

  /** The lanes that run. */
  get lanes(): readonly number[] {
    return (this.running ??= ALL_LANES.filter(this.bits('exec')));
  }

  /** An operand that is not a vector register. */
  read(operand: string, word = 0): number {
    if (isNumber(operand))
      return word === 0 ? Number(operand) >>> 0 : (Number(operand) >> 31) >>> 0;
    const name = wordOf(operand, word);
    return this.scalars.get(name) ?? this.argument(name) >>> 0;
  }

  /** Any operand, by lane. */
  readLanes(operand: string, word = 0): readonly number[] {
    if (/^v[\d[]/.test(operand)) return this.vectors.get(wordOf(operand, word)) ?? ZEROS;
    return ZEROS.slice().fill(this.read(operand, word));
  }

  writeScalar(operand: string, value: number, word = 0): void {
    this.scalars.set(wordOf(operand, word), value >>> 0);
    if (operand.startsWith('exec')) this.running = undefined;
  }

  writeLanes(operand: string, value: (lane: number) => number, word = 0): void {
    const name = wordOf(operand, word);
    const words = (this.vectors.get(name) ?? ZEROS).slice();
    for (const lane of this.lanes) words[lane] = value(lane) >>> 0;
    this.vectors.set(name, words);
  }

  isZero(mask: string): boolean {
    return this.read(mask, 0) === 0 && this.read(mask, 1) === 0;
  }

  compute(statement: Statement): void {
    const { opcode, operands } = statement;
    if (opcode.startsWith('v_')) this.computeVector(statement);
    else this.computeScalar(opcode, operands);
  }

  private computeVector({ opcode, operands, modifiers, line }: Statement): void {
    const [to, a, b = '0', c = '0'] = operands;
    const compute = VECTOR[opcode];
    const x = halves(this.readLanes(a), modifiers.get('src0_sel'));
    const y = halves(this.readLanes(b), modifiers.get('src1_sel'));
    if (compute) {
      const z = this.readLanes(c);
      this.writeLanes(to, (lane) => compute(x[lane], y[lane], z[lane]));
    } else if (opcode === 'v_readfirstlane_b32') this.writeScalar(to, x[this.lanes.at(0) ?? 0]);
    else if (opcode === 'v_readlane_b32') this.writeScalar(to, x[y[0] % LANES]);
    else if (opcode === 'v_cndmask_b32') {
      const isSet = this.bits(c);
      this.writeLanes(to, (lane) => (isSet(lane) ? y : x)[lane]);
    } else if (opcode.startsWith('v_cmp_')) {
      const [runs, compares] = [this.bits('exec'), comparison(opcode)];
      this.setMask(to, (lane) => runs(lane) && compares(x[lane], y[lane]));
    }
    // Other results only have to differ between work-items.
    else this.writeLanes(to, (lane) => scramble(this.index * LANES + lane, line));
  }

  private computeScalar(opcode: string, [to, a = '0', b = '0']: readonly string[]): void {
    const stem = opcode.replace(/_[biu](32|64)$/, '');
    const words = opcode.endsWith('64') ? [0, 1] : [0];
    const write = (name: string, values: readonly number[]): void =>
      values.forEach((value, word) => this.writeScalar(name, value, word));
    const logic = SCALAR_LOGIC[stem.replace('_saveexec', '')];
    const [x, y] = [this.read(a), this.read(b)];
    if (stem === 's_mov' || stem === 's_cselect') {
      const source = stem === 's_mov' || this.scc ? a : b;
      write(
        to,
        words.map((word) => this.read(source, word)),
      );
    } else if (stem === 's_movk') write(to, [(x << 16) >> 16]);
    else if (stem === 's_addk') write(to, [this.read(to) + ((x << 16) >> 16)]);
    else if (stem === 's_bitset1') write(to, [this.read(to) | (1 << x)]);
    else if (stem === 's_bitset0') write(to, [this.read(to) & ~(1 << x)]);
    else if (stem === 's_mul') write(to, [Math.imul(x, y)]);
    else if (stem === 's_add' || stem === 's_addc' || stem === 's_sub') {
      const exact = stem === 's_sub' ? x - y : x + y + Number(stem === 's_addc' && this.scc);
      write(to, [exact]);
      this.scc = exact !== exact >>> 0;
    } else if (stem.startsWith('s_cmp')) this.scc = comparison(opcode)(this.read(to), x);
    else if (logic !== undefined) {
      const savesExec = stem.endsWith('_saveexec');
      const results = words.map((word) =>
        logic(this.read(a, word), this.read(savesExec ? 'exec' : b, word), 0),
      );
      if (savesExec)
        write(
          to,
          words.map((word) => this.read('exec', word)),
        );
      write(savesExec ? 'exec' : to, results);
      this.scc = results.some((result) => result !== 0);
    } else if (/^s\d|^s\[/.test(to))
      write(
        to,
        words.map((word) => scramble(x, word)),
      );
  }

  private bits(mask: string): (lane: number) => boolean {
    const words = [this.read(mask, 0), this.read(mask, 1)];
    return (lane) => ((words[lane >> 5] >>> lane) & 1) === 1;
  }

  private setMask(mask: string, isSet: (lane: number) => boolean): void {
    const words = [0, 0];
    for (let lane = 0; lane < LANES; lane++) if (isSet(lane)) words[lane >> 5] |= 1 << lane;
    words.forEach((bits, word) => this.writeScalar(mask, bits, word));
  }
}

/** The low or the high half of each word, for 0 or 1; else the words themselves. */
function halves(words: readonly number[], half: number | undefined): readonly number[] {
  return half === 0 || half === 1 ? words.map((word) => (word >>> (16 * half)) % 2 ** 16) : words;
}

function isNumber([first]: string): boolean {
  return first === '-' || (first >= '0' && first <= '9');
}

/** Word 1 of `s[4:5]` is `s5`, and of `vcc` is `vcc1`. */
function wordOf(operand: string, word: number): string {
  if (operand === 'vcc' || operand === 'exec') return operand + word;
  const open = operand.indexOf('[');
  return open < 0
    ? operand
    : operand.slice(0, open) + (parseInt(operand.slice(open + 1), 10) + word);
}

export function wordCount(operand: string): number {
  const range = /\[(\d+):(\d+)\]/.exec(operand);
  return range ? Number(range[2]) - Number(range[1]) + 1 : 1;
}
