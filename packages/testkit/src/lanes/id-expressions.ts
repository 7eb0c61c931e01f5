import type { Random } from '../random.js';

const SHIFTS = [1, 3, 4, 5, 5, 6, 6, 6, 7, 8, 26];
const DIVISORS = [3, 16, 24, 32, 32, 48, 64, 64, 65, 96, 128, 192, -64];
const MASKS = [-16, -32, -64, -64, -128, 31, 63, 64, 96, 192, 255];
const BOUNDS = [-64, -1, 0, 1, 31, 32, 33, 63, 64, 64, 65, 95, 96, 127, 128];
const PREDICATES = 'eq ne ult ult ule ugt uge slt sle sgt sge'.split(' ');

/** Writes arithmetic on ids into one block at a time. No result is ever poison. */
export class IdExpressions {
  lines: string[] = [];
  /** The `i32` values that may be used here. */
  scope: string[] = [];
  private count = 0;

  constructor(
    private readonly random: Random,
    private readonly size: readonly [x: number, y: number],
    private readonly waveSize: number,
  ) {}

  begin(scope: readonly string[]): void {
    this.lines = [];
    this.scope = [...scope];
  }

  line(text: string): void {
    this.lines.push(`  ${text}\n`);
  }

  emit(text: string): string {
    const name = `%v${this.count++}`;
    this.line(`${name} = ${text}`);
    return name;
  }

  /** Brings the x id into scope, and perhaps a lane's number, a flat id and the wave's index. */
  ids(isKernel: boolean): void {
    const { random } = this;
    const id = (dimension: string): string =>
      this.emit(`call i32 @llvm.amdgcn.workitem.id.${dimension}()`);
    const x = id('x');
    this.scope.push(x);
    if (random.chance(0.3)) {
      const base = random.pick([0, 0, 0, 0, 1]);
      const low = this.emit(`call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 ${base})`);
      const count = `call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 ${low})`;
      const lane = random.chance(0.6) ? this.emit(count) : low;
      this.scope.push(lane, this.emit(`sub i32 ${x}, ${lane}`));
    }
    if (!isKernel) return;
    const place = random.chance(0.3) ? x : this.flatId(x, id);
    const moved = random.chance(0.3) ? this.scaledSum('%n', this.nearWaveSize(), place) : place;
    if (random.chance(0.25)) return;
    const divisor = this.nearWaveSize();
    const waveIndex = random.pick([
      `udiv i32 ${moved}, ${divisor}`,
      `lshr i32 ${moved}, ${Math.floor(Math.log2(divisor))}`,
      `and i32 ${moved}, -${divisor}`,
    ]);
    this.scope.push(moved, this.emit(waveIndex));
  }

  private nearWaveSize(): number {
    return this.waveSize * this.random.pick([0.5, 1, 1, 1, 1, 1.5, 2, 3]);
  }

  /** The work-item's place in its group, but now and then by the wrong length of a row. */
  private flatId(x: string, id: (dimension: string) => string): string {
    const { random } = this;
    const [columns, rows] = this.size;
    const y = id('y');
    const row = random.chance(0.4) ? this.scaledSum(id('z'), rows, y) : y;
    const flat = this.scaledSum(row, columns + Number(random.chance(0.1)), x);
    this.scope.push(y, flat);
    return flat;
  }

  /** The newest values are the likeliest, so that chains form. */
  operand(): string {
    const { random, scope } = this;
    return random.pick(random.chance(0.5) ? scope.slice(-2) : scope);
  }

  /** Computes a new value, and brings it into scope. */
  value(): void {
    const { random } = this;
    const make = random.pick([
      () => this.narrowed(),
      () => this.narrowed(),
      () => this.combined(),
      () => this.combined(),
      () => this.scaledSum(this.operand(), random.pick(DIVISORS), this.operand()),
      () => this.binary(random.pick(['add', 'sub', 'xor', 'mul']), random.pick(BOUNDS)),
      () => this.binary('shl', random.pick(SHIFTS)),
      () => this.narrowed(this.resized()),
      () => this.narrowed(this.binary('sub', random.pick(DIVISORS))),
      () =>
        this.emit(`select i1 ${this.comparison()}, i32 ${this.operand()}, i32 ${this.operand()}`),
      () => this.loaded(),
      () => this.shuffled(),
    ]);
    this.scope.push(make());
  }

  /** Drops some bits of a value. */
  narrowed(value = this.operand()): string {
    const { random } = this;
    const [opcodes, constants] = random.pick([
      [['lshr', 'lshr', 'ashr'], SHIFTS],
      [['udiv', 'udiv', 'sdiv', 'sdiv', 'urem', 'srem'], DIVISORS],
      [['and', 'and', 'or'], MASKS],
    ] as const);
    return this.emit(`${random.pick(opcodes)} i32 ${value}, ${random.pick(constants)}`);
  }

  comparison(): string {
    const { random } = this;
    const bound = random.chance(0.7) ? `${random.pick(BOUNDS)}` : this.aligned();
    const value = random.chance(0.3) ? this.narrowed() : this.operand();
    const sides = random.chance(0.8) ? [value, bound] : [bound, value];
    return this.emit(`icmp ${random.pick(PREDICATES)} i32 ${sides.join(', ')}`);
  }

  private binary(opcode: string, constant: number): string {
    return this.emit(`${opcode} i32 ${this.operand()}, ${constant}`);
  }

  /** Mostly a multiple of the wave's size, and small enough to lie among the ids. */
  private aligned(): string {
    const { random } = this;
    const small = this.emit(`and i32 ${random.pick(['%n', '%m', this.operand()])}, 3`);
    return this.emit(`shl i32 ${small}, ${random.pick(SHIFTS)}`);
  }

  private combined(): string {
    const { random } = this;
    const opcode = random.pick(['add', 'add', 'add', 'sub', 'sub', 'or', 'xor', 'and', 'mul']);
    const sides = [this.operand(), random.chance(0.6) ? this.aligned() : this.operand()];
    return this.emit(`${opcode} i32 ${random.shuffle(sides).join(', ')}`);
  }

  private scaledSum(scaled: string, factor: number, added: string): string {
    return this.emit(`add i32 ${this.emit(`mul i32 ${scaled}, ${factor}`)}, ${added}`);
  }

  private resized(): string {
    const { random } = this;
    const extend = random.pick(['zext', 'sext']);
    if (random.chance(0.5)) {
      const type = random.pick(['i6', 'i7', 'i8']);
      const short = this.emit(`trunc i32 ${this.operand()} to ${type}`);
      const test = `icmp ${random.pick(PREDICATES)} ${type} ${short}, ${random.pick([0, -1])}`;
      return this.emit(
        random.chance(0.3)
          ? `zext i1 ${this.emit(test)} to i32`
          : `${extend} ${type} ${short} to i32`,
      );
    }
    const wide = this.emit(`${extend} i32 ${this.operand()} to i64`);
    return this.emit(`trunc i64 ${this.emit(`lshr i64 ${wide}, ${random.pick(SHIFTS)}`)} to i32`);
  }

  private loaded(): string {
    const index = this.random.chance(0.6) ? this.narrowed() : this.operand();
    const entry = this.emit(`getelementptr i32, ptr addrspace(4) %table, i32 ${index}`);
    return this.emit(`load i32, ptr addrspace(4) ${entry}`);
  }

  private shuffled(): string {
    const address = this.random.chance(0.5) ? this.narrowed() : this.operand();
    return this.emit(`call i32 @llvm.amdgcn.ds.bpermute(i32 ${address}, i32 ${this.operand()})`);
  }
}
