import { compares, SCALAR_LOGIC, scramble, VECTOR } from './alu.js';

export const LANES = 64;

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
  private readonly scalars = new Map<string, number>();
  private readonly vectors = new Map<string, Uint32Array>();

  constructor(
    readonly index: number,
    workItems: number,
    private readonly argument: (name: string) => number,
  ) {
    this.vectors.set(
      'v0',
      Uint32Array.from({ length: LANES }, (_, lane) => index * LANES + lane),
    );
    this.setMask('exec', (lane) => index * LANES + lane < workItems);
  }

  /** The lanes that run. */
  get lanes(): number[] {
    return Array.from({ length: LANES }, (_, lane) => lane).filter((lane) =>
      this.bit('exec', lane),
    );
  }

  read(operand: string, lane = 0, word = 0): number {
    if (/^-?\d/.test(operand))
      return word === 0 ? Number(operand) >>> 0 : (Number(operand) >> 31) >>> 0;
    const name = wordOf(operand, word);
    if (/^v\d/.test(name)) return this.vectors.get(name)?.[lane] ?? 0;
    return this.scalars.get(name) ?? this.argument(name) >>> 0;
  }

  writeScalar(operand: string, value: number, word = 0): void {
    this.scalars.set(wordOf(operand, word), value >>> 0);
  }

  writeLanes(operand: string, value: (lane: number) => number, word = 0): void {
    const name = wordOf(operand, word);
    const words = this.vectors.get(name)?.slice() ?? new Uint32Array(LANES);
    for (const lane of this.lanes) words[lane] = value(lane);
    this.vectors.set(name, words);
  }

  isZero(mask: string): boolean {
    return this.read(mask, 0, 0) === 0 && this.read(mask, 0, 1) === 0;
  }

  compute({ opcode, operands, line }: Statement): void {
    if (opcode.startsWith('v_')) this.computeVector(opcode, operands, line);
    else this.computeScalar(opcode, operands);
  }

  private computeVector(
    opcode: string,
    [to, a, b = '0', c = '0']: readonly string[],
    line: number,
  ): void {
    const { lanes } = this;
    const compute = VECTOR[opcode];
    if (compute)
      this.writeLanes(to, (lane) =>
        compute(this.read(a, lane), this.read(b, lane), this.read(c, lane)),
      );
    else if (opcode === 'v_readfirstlane_b32') this.writeScalar(to, this.read(a, lanes.at(0) ?? 0));
    else if (opcode === 'v_readlane_b32') this.writeScalar(to, this.read(a, this.read(b) % LANES));
    else if (opcode === 'v_cndmask_b32')
      this.writeLanes(to, (lane) => this.read(this.bit(c, lane) ? b : a, lane));
    else if (opcode.startsWith('v_cmp_'))
      this.setMask(
        to,
        (lane) =>
          this.bit('exec', lane) && compares(opcode, this.read(a, lane), this.read(b, lane)),
      );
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
        words.map((word) => this.read(source, 0, word)),
      );
    } else if (stem === 's_movk') write(to, [(x << 16) >> 16]);
    else if (stem === 's_addk') write(to, [this.read(to) + ((x << 16) >> 16)]);
    else if (stem === 's_mul') write(to, [Math.imul(x, y)]);
    else if (stem === 's_add' || stem === 's_addc' || stem === 's_sub') {
      const exact = stem === 's_sub' ? x - y : x + y + Number(stem === 's_addc' && this.scc);
      write(to, [exact]);
      this.scc = exact !== exact >>> 0;
    } else if (stem.startsWith('s_cmp')) this.scc = compares(opcode, this.read(to), x);
    else if (logic !== undefined) {
      const savesExec = stem.endsWith('_saveexec');
      const results = words.map((word) =>
        logic(this.read(a, 0, word), this.read(savesExec ? 'exec' : b, 0, word), 0),
      );
      if (savesExec)
        write(
          to,
          words.map((word) => this.read('exec', 0, word)),
        );
      write(savesExec ? 'exec' : to, results);
      this.scc = results.some((result) => result !== 0);
    } else if (/^s\d|^s\[/.test(to))
      write(
        to,
        words.map((word) => scramble(x, word)),
      );
  }

  private bit(mask: string, lane: number): boolean {
    return ((this.read(mask, 0, lane >> 5) >>> lane) & 1) === 1;
  }

  private setMask(mask: string, isSet: (lane: number) => boolean): void {
    const words = [0, 0];
    for (let lane = 0; lane < LANES; lane++) if (isSet(lane)) words[lane >> 5] |= 1 << lane;
    words.forEach((bits, word) => this.writeScalar(mask, bits, word));
  }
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
