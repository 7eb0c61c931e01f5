import { createRandom, type Random } from '../random.js';

export interface MaskedKernelOptions {
  /** 64 suits gfx9 and later; 32 needs gfx10 or later. */
  readonly waveSize: 32 | 64;
  /** Adds stray writes to exec and saved masks, and jumps anywhere, even into loops. */
  readonly wild?: boolean;
  /** Adds loads, without the waits that they need. */
  readonly loads?: boolean;
}

const MAX_DEPTH = 3;

/**
 * An assembly kernel of masked ifs, elses and loops in the forms that compilers use, with uniform
 * branches and scalar code among them. It stores its registers at the end, so that a run shows them.
 */
export function generateMaskedKernel(seed: number, options: MaskedKernelOptions): string {
  return new Generator(createRandom(seed), options).kernel();
}

class Generator {
  private readonly lines: string[] = [];
  private readonly labels: string[] = [];
  private readonly bits: string;
  private readonly exec: string;
  private readonly vcc: string;

  constructor(
    private readonly random: Random,
    private readonly options: MaskedKernelOptions,
  ) {
    const half = options.waveSize === 32 ? '_lo' : '';
    this.bits = `b${options.waveSize}`;
    this.exec = `exec${half}`;
    this.vcc = `vcc${half}`;
  }

  kernel(): string {
    for (let register = 1; register <= 5; register++)
      this.emit(`v_mov_b32 v${register}, s${register}`);
    for (const index of [0, 1]) this.logic('mov', this.mask(index), this.random.pick(['0', '-1']));
    this.sequence(0, this.random.integer(3, 7));
    for (let register = 1; register <= 5; register++) this.store(`v${register}`);
    if (this.random.chance(0.5)) this.store(this.copyToVector(this.scalar()));
    this.emit('s_endpgm');
    const body = this.lines.map((line) => line.replace('ANYWHERE', () => this.anyLabel()));
    return ['kernel:', '.Lstart:', ...body, ''].join('\n');
  }

  private sequence(depth: number, length = this.random.integer(1, 4)): void {
    for (let count = 0; count < length; count++) {
      if (this.options.wild && this.random.chance(0.12)) this.stray();
      if (depth >= MAX_DEPTH || this.random.chance(0.4 + 0.15 * depth)) this.plain();
      else this.construct(depth);
    }
  }

  private construct(depth: number): void {
    const choice = this.random.integer(0, 9);
    if (choice < 4) this.maskedIf(depth);
    else if (choice < 6) this.maskedIfElse(depth);
    else if (choice < 8) this.maskedLoop(depth);
    else if (choice < 9) this.uniformIf(depth);
    else this.uniformLoop(depth);
  }

  private plain(): void {
    const { random, exec, vcc } = this;
    const flag = this.mask(random.integer(0, 1));
    const choices: (() => void)[] = [
      () =>
        this.emit(
          `v_mov_b32 ${this.result()}, ${random.pick([this.scalar(), '7', this.vector()])}`,
        ),
      () => this.emit(`v_mov_b32 ${this.result()}, ${random.integer(0, 60)}`),
      () => this.emit(`v_xor_b32 ${this.result()}, ${this.vector()}, ${this.vector()}`),
      () => this.emit(`v_fmac_f32 ${this.result()}, ${this.scalar()}, ${this.vector()}`),
      () =>
        this.emit(
          `v_cndmask_b32 ${this.result()}, ${this.vector()}, ${this.vector()}, ${random.pick([flag, vcc])}`,
        ),
      () => this.emit(`s_add_u32 ${this.scalar()}, ${this.scalar()}, 1`),
      () => this.emit(`s_mov_b32 ${this.scalar()}, ${random.integer(0, 1)}`),
      () => this.emit(`s_cselect_b32 ${this.scalar()}, 1, 2`),
      () => this.compare(random.pick([flag, vcc])),
      () => this.logic('cselect', flag, '-1', '0'),
      () => this.logic(random.pick(['or', 'andn2', 'and']), flag, random.pick([flag, vcc]), exec),
      () => this.mergeInto(flag),
      () => this.store(this.vector()),
      () => this.rare(),
    ];
    if (this.options.loads && random.chance(0.3)) this.load();
    else random.pick(choices)();
  }

  private rare(): void {
    const text = this.random.pick([
      `v_readfirstlane_b32 ${this.scalar()}, ${this.vector()}`,
      `v_writelane_b32 ${this.result()}, ${this.scalar()}, 1`,
      `v_mbcnt_lo_u32_b32 ${this.result()}, -1, 0`,
      's_barrier',
    ]);
    this.emit(text);
  }

  private load(): void {
    const text = this.random.pick([
      `global_load_dword ${this.result()}, ${this.vector()}, s[6:7]`,
      `ds_read_b32 ${this.result()}, ${this.vector()}`,
      `s_load_dword ${this.scalar()}, s[6:7], 0x0`,
    ]);
    this.emit(text);
  }

  /** How a compiler gives the running lanes of a mask new bits. */
  private mergeInto(flag: string): void {
    const part = this.mask(2);
    this.compare(this.vcc);
    this.logic('andn2', flag, flag, this.exec);
    this.logic('and', part, this.vcc, this.exec);
    this.logic('or', flag, flag, part);
  }

  private maskedIf(depth: number): void {
    const saved = this.mask(3 + 2 * depth);
    const end = this.newLabel();
    if (this.options.waveSize === 32 && this.random.chance(0.3)) {
      this.logic('mov', saved, this.exec);
      this.emit(`v_cmpx_lt_u32 ${this.scalar()}, ${this.vector(0.5)}`);
    } else {
      this.logic('and_saveexec', saved, this.condition());
    }
    this.skippable(depth, end);
    this.logic(
      ...this.random.pick<[string, string, ...string[]]>([
        ['or', this.exec, this.exec, saved],
        ['mov', this.exec, saved],
      ]),
    );
  }

  private maskedIfElse(depth: number): void {
    const saved = this.mask(3 + 2 * depth);
    this.logic('and_saveexec', saved, this.condition());
    this.logic('xor', saved, this.exec, saved);
    this.skippable(depth, this.newLabel());
    if (this.random.chance(0.5)) {
      this.logic('andn2_saveexec', saved, saved);
    } else {
      this.logic('or_saveexec', saved, saved);
      this.logic('xor', this.exec, this.exec, saved);
    }
    this.skippable(depth, this.newLabel());
    this.logic('or', this.exec, this.exec, saved);
  }

  private skippable(depth: number, end: string): void {
    if (this.random.chance(0.7)) this.emit(`s_cbranch_execz ${end}`);
    this.sequence(depth + 1);
    this.lines.push(`${end}:`);
  }

  private maskedLoop(depth: number): void {
    const done = this.mask(3 + 2 * depth);
    const head = this.newLabel();
    this.logic('mov', done, '0');
    this.lines.push(`${head}:`);
    this.sequence(depth + 1);
    this.emit(`s_add_u32 s8, s8, 1`);
    this.emit(`v_cmp_lt_u32 ${this.vcc}, s8, ${this.vector(0.6)}`);
    this.logic('or', done, this.vcc, done);
    this.logic('andn2', this.exec, this.exec, done);
    this.emit(`s_cbranch_execnz ${head}`);
    this.logic('or', this.exec, this.exec, done);
  }

  private uniformIf(depth: number): void {
    const end = this.newLabel();
    this.uniformBranch(end);
    this.sequence(depth + 1);
    this.lines.push(`${end}:`);
  }

  private uniformLoop(depth: number): void {
    const head = this.newLabel();
    this.lines.push(`${head}:`);
    this.sequence(depth + 1);
    this.uniformBranch(head);
  }

  private uniformBranch(target: string): void {
    this.emit('s_add_u32 s8, s8, 1');
    this.emit(`s_cmp_lt_u32 s8, ${this.scalar()}`);
    this.emit(`s_cbranch_scc1 ${target}`);
  }

  private stray(): void {
    const { random, exec } = this;
    const masks = [exec, exec, this.vcc, ...[0, 1, 3, 5].map((index) => this.mask(index))];
    const input = (): string => random.pick([...masks, '0', '-1']);
    const verb = random.pick(['and', 'or', 'xor', 'andn2', 'orn2', 'nand', 'nor', 'xnor']);
    const choices: (() => void)[] = [
      () => this.logic(verb, random.pick(masks), input(), input()),
      () => this.logic(`${verb}_saveexec`, this.mask(random.pick([0, 3, 5])), input()),
      () => this.logic(random.pick(['mov', 'not']), random.pick(masks), input()),
      () => this.logic('cselect', random.pick(masks), input(), input()),
      () => this.emit(`s_mov_b32 ${random.pick(['exec_lo', 's16', 's17', 'vcc_lo'])}, 0xff00ff`),
      () => this.uniformBranch('ANYWHERE'),
      () => this.uniformBranch('ANYWHERE'),
      () => this.emit('s_cbranch_execz ANYWHERE'),
    ];
    random.pick(choices)();
  }

  private condition(): string {
    if (this.random.chance(0.2)) return this.mask(this.random.integer(0, 1));
    this.compare(this.vcc);
    return this.vcc;
  }

  private compare(mask: string): void {
    this.emit(`v_cmp_lt_u32 ${mask}, ${this.scalar()}, ${this.vector(0.5)}`);
  }

  private copyToVector(scalar: string): string {
    this.emit(`v_mov_b32 v6, ${scalar}`);
    return 'v6';
  }

  private store(data: string): void {
    this.emit(`global_store_dword v0, ${data}, s[6:7]`);
  }

  private logic(verb: string, ...operands: string[]): void {
    this.emit(`s_${verb}_${this.bits} ${operands.join(', ')}`);
  }

  private mask(index: number): string {
    const first = 10 + 2 * index;
    return this.options.waveSize === 32 ? `s${first}` : `s[${first}:${first + 1}]`;
  }

  private scalar(): string {
    return `s${this.random.integer(1, 4)}`;
  }

  private result(): string {
    return `v${this.random.integer(1, 5)}`;
  }

  /** v0 differs between lanes from the start. */
  private vector(chanceOfLaneId = 0.05): string {
    return this.random.chance(chanceOfLaneId) ? 'v0' : this.result();
  }

  private newLabel(): string {
    return this.labels[this.labels.push(`.L${this.labels.length}`) - 1];
  }

  private anyLabel(): string {
    return this.random.pick(['.Lstart', ...this.labels]);
  }

  private emit(text: string): void {
    this.lines.push(`  ${text}`);
  }
}
