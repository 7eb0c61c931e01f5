import { createRandom, type Random } from '../random.js';
import { BlockWriter, EMBEDDED_IR, IN_A, IN_B, inputsFor, type Pointer } from './writer.js';

const CHIPS = { gfx700: 7, gfx900: 9, gfx942: 9, gfx1030: 10, gfx1100: 11, gfx1201: 12 } as const;
const KINDS = ['ds', 'global', 'flat', 'scalar', 'buffer', 'tbuffer', 'image'] as const;
/** One-component formats: 32-bit uint and float, and 16-bit uint. */
const FORMATS = { split: [68, 116, 66], unified: [20, 22, 11] };

export interface MemoryBlockOptions {
  /** By default the seed picks one. */
  readonly chip?: keyof typeof CHIPS;
  /** The number of steps, most of which are accesses. */
  readonly length?: number;
  /** By default the seed picks one to three. */
  readonly kinds?: readonly (typeof KINDS)[number][];
}

export interface MemoryBlock {
  readonly mir: string;
  readonly chip: string;
  readonly generation: number;
  readonly inputs: Readonly<Record<string, readonly number[]>>;
}

/**
 * Makes a block of loads and stores at a few addresses that repeat and overlap, among fences,
 * volatile accesses, writes to exec and m0, and data and addresses that come from earlier loads.
 */
export function generateMemoryBlock(seed: number, options: MemoryBlockOptions = {}): MemoryBlock {
  const random = createRandom(seed);
  const chip = options.chip ?? random.pick(Object.keys(CHIPS) as (keyof typeof CHIPS)[]);
  const kinds = options.kinds ?? random.shuffle(KINDS).slice(0, random.integer(1, 3));
  const inputs = inputsFor(random);
  const generator = new Generator(random, chip);
  for (let step = options.length ?? random.integer(6, 40); step > 0; step--)
    generator.step(random.pick(kinds));
  const body = [`liveins: $${Object.keys(inputs).join(', $')}`, ...generator.finish()];
  const header = '---\nname: block\ntracksRegLiveness: true\nbody: |\n  bb.0:\n';
  const mir = `${EMBEDDED_IR}${header}${body.map((line) => `    ${line}\n`).join('')}...\n`;
  return { mir, chip, generation: CHIPS[chip], inputs };
}

class Generator {
  private readonly writer: BlockWriter;
  private readonly generation: number;
  private readonly local: Pointer[];
  private readonly global: Pointer[];
  private readonly fixed: Record<
    'lane' | 'flat' | 'buffer' | 'scalar' | 'constant' | 'image',
    string
  >;
  private readonly data: string[];
  private readonly storeShare: number;
  /** Keeps to small offsets from two registers that overlap, where a wrong answer on aliasing shows. */
  private readonly isCrowded: boolean;
  /** Values made while the lane is off hold nothing, so they are not used again. */
  private isLaneOn = true;

  constructor(
    private readonly random: Random,
    private readonly chip: keyof typeof CHIPS,
  ) {
    this.generation = CHIPS[chip];
    this.writer = new BlockWriter(chip === 'gfx942');
    const pair = this.writer.vectorClass(2);
    const input = (kind: string, name: string): string => this.writer.define(kind, `COPY $${name}`);
    const pointer = (kind: string, name: string, value: string, scopes = ''): Pointer => ({
      register: input(kind, name),
      value,
      offset: 0,
      scopes,
    });
    this.local = [
      pointer('vgpr_32', 'vgpr0', 'a0', IN_A),
      pointer('vgpr_32', 'vgpr1', 'a1', IN_A),
      pointer('vgpr_32', 'vgpr2', 'b0', IN_B),
    ];
    this.global = [
      pointer(pair, 'vgpr6_vgpr7', 'q'),
      pointer(pair, 'vgpr8_vgpr9', 'r'),
      pointer(pair, 'vgpr4_vgpr5', 'p'),
    ];
    this.fixed = {
      lane: input('vgpr_32', 'vgpr3'),
      flat: input(pair, 'vgpr10_vgpr11'),
      buffer: input('sgpr_128', 'sgpr0_sgpr1_sgpr2_sgpr3'),
      scalar: input('sgpr_64', 'sgpr4_sgpr5'),
      constant: input('sgpr_64', 'sgpr6_sgpr7'),
      image: input('sgpr_256', 'sgpr8_sgpr9_sgpr10_sgpr11_sgpr12_sgpr13_sgpr14_sgpr15'),
    };
    this.data = [1, 2, 3].map(() =>
      this.writer.define('vgpr_32', `V_MOV_B32_e32 ${random.integer(65, 1e9)}, implicit $exec`),
    );
    this.isCrowded = random.chance(0.5);
    this.storeShare = this.isCrowded ? 0.5 : random.pick([0.1, 0.5, 0.9]);
    if (this.generation < 9) this.writer.add('$m0 = S_MOV_B32 -1');
  }

  finish(): string[] {
    this.writer.add('S_ENDPGM 0');
    return this.writer.finish();
  }

  step(kind: (typeof KINDS)[number]): void {
    if (this.random.chance(0.15)) return this.disturb();
    const isStore = this.random.chance(this.storeShare);
    if (kind === 'ds') this.ds(isStore);
    else if (kind === 'scalar') this.scalar();
    else if (kind === 'image') this.image();
    else if (kind === 'buffer' || kind === 'tbuffer') this.buffer(isStore, kind === 'tbuffer');
    else this.flat(isStore, kind === 'flat' || this.generation < 9);
  }

  private disturb(): void {
    const { random, writer } = this;
    const choice = random.integer(0, 6);
    if (choice === 0) writer.add('ATOMIC_FENCE 4, 2');
    else if (choice === 1) writer.add(`$m0 = S_MOV_B32 ${random.pick([-1, 16])}`);
    else if (choice === 2) {
      this.isLaneOn = !this.isLaneOn;
      const move = this.generation < 10 ? '$exec = S_MOV_B64' : '$exec_lo = S_MOV_B32';
      writer.add(`${move} ${this.isLaneOn ? -1 : 0}`);
    } else if (choice === 3) this.addLoadedAddress();
    else
      this.keep(
        writer.define(
          'vgpr_32',
          `V_XOR_B32_e32 ${random.pick(this.data)}, ${random.pick(this.data)}, implicit $exec`,
        ),
      );
  }

  private addLoadedAddress(): void {
    const register = this.writer.define(
      'vgpr_32',
      `V_AND_B32_e32 24, ${this.random.pick(this.data)}, implicit $exec`,
    );
    if (this.isLaneOn) this.local.push({ register, value: undefined, offset: 0, scopes: IN_A });
  }

  private ds(isStore: boolean): void {
    const { random } = this;
    const pointer = this.favour(this.local);
    const bytes = random.pick([4, 4, 4, 4, 4, 8, 8, 1]);
    const far = this.isCrowded ? 0 : random.pick([0, 0, 0, 256, 512, 2048, 40960]);
    const offset = bytes * random.integer(0, 4) + far;
    const isGds = this.generation < 9 && random.chance(0.1);
    const type = bytes === 1 && !isStore ? 'U8' : `B${8 * bytes}`;
    const opcode = `DS_${isStore ? 'WRITE' : 'READ'}_${type}${this.generation < 9 ? '' : '_gfx9'}`;
    const rest = `${(offset << 16) >> 16}, ${Number(isGds)}${this.generation < 9 ? ', implicit $m0' : ''}`;
    const memory = this.memory(isStore, bytes, isGds ? undefined : pointer, offset, isGds ? 2 : 3);
    this.access(
      isStore,
      bytes,
      (data) => `${opcode} ${pointer.register}, ${data}${rest}, implicit $exec${memory}`,
    );
  }

  private flat(isStore: boolean, isFlat: boolean): void {
    const { random, fixed } = this;
    const bytes = this.width();
    const verb = `${isFlat ? 'FLAT' : 'GLOBAL'}_${isStore ? 'STORE' : 'LOAD'}_${widthName(bytes, isStore)}`;
    const offset = this.generation < 9 ? 0 : 4 * random.integer(isFlat ? 0 : -1, 5);
    const rest = `${offset}, ${this.policy()}, implicit $exec${isFlat ? ', implicit $flat_scr' : ''}`;
    if (random.chance(0.2)) {
      const tail = rest + this.memory(isStore, bytes, undefined, 0, isFlat ? 0 : 1);
      return this.access(isStore, bytes, (data) => {
        if (isFlat) return `${verb} ${fixed.flat}, ${data}${tail}`;
        const address = isStore
          ? `${fixed.lane}, ${data}${fixed.scalar}`
          : `${fixed.scalar}, ${fixed.lane}`;
        return `${verb}_SADDR ${address}, ${tail}`;
      });
    }
    const pointer = random.chance(0.3)
      ? this.addConstant(this.favour(this.global))
      : this.favour(this.global);
    const memory = this.memory(
      isStore,
      bytes,
      isFlat ? undefined : pointer,
      offset,
      isFlat ? 0 : 1,
    );
    this.access(isStore, bytes, (data) => `${verb} ${pointer.register}, ${data}${rest}${memory}`);
  }

  private addConstant(base: Pointer): Pointer {
    const { random, writer } = this;
    const constant = random.pick([0, 4096, 6144, 12288, -8192]) + 4 * random.integer(0, 3);
    const register =
      this.chip === 'gfx942' && random.chance(0.5)
        ? writer.define(
            writer.vectorClass(2),
            `V_LSHL_ADD_U64_e64 ${base.register}, 0, ${writer.define('sreg_64', `S_MOV_B64_IMM_PSEUDO ${constant}`)}, implicit $exec`,
          )
        : this.addWithCarry(base.register, constant);
    const pointer = { ...base, register, offset: base.offset + constant };
    if (this.isLaneOn) this.global.push(pointer);
    return pointer;
  }

  private addWithCarry(base: string, constant: number): string {
    const { writer } = this;
    const mask = this.generation < 10 ? 'sreg_64_xexec' : 'sreg_32_xm0_xexec';
    const addend = writer.define('sreg_32', `S_MOV_B32 ${constant}`);
    const [low, carry, high, unused] = [0, 1, 2, 3].map(() => writer.fresh());
    const end = '0, implicit $exec';
    writer.add(
      `${low}:vgpr_32, ${carry}:${mask} = V_ADD_CO_U32_e64 ${base}.sub0, ${addend}, ${end}`,
    );
    writer.add(
      `${high}:vgpr_32, dead ${unused}:${mask} = V_ADDC_U32_e64 ${base}.sub1, ${constant >> 31}, ${carry}, ${end}`,
    );
    return writer.define(
      writer.vectorClass(2),
      `REG_SEQUENCE ${low}, %subreg.sub0, ${high}, %subreg.sub1`,
    );
  }

  private scalar(): void {
    const { random, fixed } = this;
    const dwords = random.pick([1, 1, 1, 2, 2, 4]);
    const offset = random.integer(0, 8 / dwords) * dwords * (this.generation < 8 ? 1 : 4);
    const [stem, base] = this.favour([
      ['S_LOAD', fixed.scalar],
      ['S_LOAD', fixed.constant],
      ['S_BUFFER_LOAD', fixed.buffer],
    ]);
    const memory = `(${base === fixed.constant ? 'invariant ' : ''}load (s${32 * dwords}), align 4, addrspace 1)`;
    const kind = dwords === 1 ? 'sreg_32_xm0_xexec' : dwords === 2 ? 'sreg_64_xexec' : 'sgpr_128';
    this.writer.define(
      kind,
      `${stem}_${widthName(4 * dwords, false)}_IMM ${base}, ${offset}, 0 :: ${memory}`,
    );
  }

  private buffer(isStore: boolean, isTyped: boolean): void {
    const { random, fixed, generation } = this;
    const formats = generation < 10 ? FORMATS.split : FORMATS.unified;
    const format = this.favour(formats);
    const bytes = !isTyped ? this.width() : format === formats[2] ? 2 : 4;
    const hasLane = random.chance(0.2);
    const name = isTyped ? 'TBUFFER_#_FORMAT_X' : `BUFFER_#_${widthName(bytes, isStore)}`;
    const opcode = `${name.replace('#', isStore ? 'STORE' : 'LOAD')}${generation < 12 ? '' : '_VBUFFER'}_${hasLane ? 'OFFEN' : 'OFFSET'}`;
    const address = [
      ...(hasLane ? [fixed.lane] : []),
      fixed.buffer,
      generation < 12 ? 0 : '$sgpr_null',
    ];
    const settings = [
      Math.min(bytes, 4) * random.integer(0, 6),
      ...(isTyped ? [format] : []),
      this.policy(),
      0,
    ];
    const rest = `${[...address, ...settings].join(', ')}, implicit $exec${this.memory(isStore, bytes, undefined, 0, 8)}`;
    this.access(isStore, bytes, (data) => `${opcode} ${data}${rest}`);
  }

  private image(): void {
    const { random, fixed, generation } = this;
    if (this.chip === 'gfx942') return this.scalar();
    const mask = random.pick([1, 2, 4, 8, 3, 12, 6, 5]);
    const dwords = mask.toString(2).replaceAll('0', '').length;
    const opcode = `IMAGE_LOAD_V${dwords}_V1${generation < 10 ? '' : `_gfx${generation}`}`;
    const settings = ', 0'.repeat(generation < 10 ? 7 : generation < 12 ? 8 : 6);
    const memory = this.memory(false, 4 * dwords, undefined, 0, 8);
    this.access(
      false,
      4 * dwords,
      () => `${opcode} ${fixed.lane}, ${fixed.image}, ${mask}${settings}, implicit $exec${memory}`,
    );
  }

  /** `spell` gets a store's data operand with its comma. */
  private access(isStore: boolean, bytes: number, spell: (data: string) => string): void {
    const { random, writer } = this;
    const dwords = Math.ceil(bytes / 4);
    const bank = this.chip === 'gfx942' ? random.pick(['vreg', 'av', 'av', 'areg']) : 'vreg';
    const kind = writer.vectorClass(dwords, bank);
    if (!isStore) {
      const result = writer.define(kind, spell(''));
      if (bank === 'vreg') this.keep(dwords === 1 ? result : `${result}.sub${dwords - 1}`);
      return;
    }
    const pieces = Array.from(
      { length: dwords },
      (_, index) => `${random.pick(this.data)}, %subreg.sub${index}`,
    );
    const single = random.pick(this.data);
    const data =
      dwords > 1
        ? writer.define(kind, `REG_SEQUENCE ${pieces.join(', ')}`)
        : bank === 'vreg'
          ? single
          : writer.define(kind, `COPY ${single}`);
    writer.add(spell(`${data}, `));
  }

  /** Tells some of the truth about the access. */
  private memory(
    isStore: boolean,
    bytes: number,
    pointer: Pointer | undefined,
    offset: number,
    space: number,
  ): string {
    const { random } = this;
    const distance = (pointer?.offset ?? 0) + offset;
    const place =
      pointer?.value && random.chance(0.7)
        ? ` ${isStore ? 'into' : 'from'} %ir.${pointer.value} ${distance < 0 ? '-' : '+'} ${Math.abs(distance)}`
        : '';
    const scopes = random.chance(0.5) ? (pointer?.scopes ?? '') : '';
    const verb = `${random.chance(0.02) ? 'volatile ' : ''}${isStore ? 'store' : 'load'}`;
    return ` :: (${verb} (s${8 * bytes})${place}, align ${Math.min(bytes, 4)}${scopes}, addrspace ${space})`;
  }

  private keep(value: string): void {
    if (this.isLaneOn) this.data.push(value);
  }

  private width(): number {
    return this.random.pick([4, 4, 4, 4, 4, 4, 8, 8, 12, 1]);
  }

  private policy(): number {
    return Number(this.random.chance(0.05));
  }

  /** Mostly one of the first, so that accesses meet. */
  private favour<Item>(items: readonly Item[]): Item {
    if (this.isCrowded) return this.random.pick(items.slice(0, 2));
    return this.random.chance(0.6) ? items[0] : this.random.pick(items);
  }
}

function widthName(bytes: number, isStore: boolean): string {
  if (bytes === 1) return isStore ? 'BYTE' : 'UBYTE';
  return bytes === 4 ? 'DWORD' : `DWORDX${bytes / 4}`;
}
