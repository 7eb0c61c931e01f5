/**
 * Runs a work-group on gfx9 assembly, and records each LDS access with the time at which it is
 * sure to have finished. It has its own reader and arithmetic, and shares no logic with the passes.
 */
import { scramble } from './alu.js';
import { ByteRecord } from './bytes.js';
import { Wave, wordCount, type Statement } from './wave.js';

export interface WorkGroupOptions {
  readonly workItems: number;
  /** The value of an SGPR at the start, by its name, and of every scalar load, as `load`. */
  argument(name: string): number;
  /** What a vector load finds at this offset. By default, noise that changes at each barrier. */
  memory?(offset: number): number;
}

/** One execution of an LDS access by one wave. */
export interface LdsEvent {
  readonly line: number;
  readonly wave: number;
  readonly kind: 'read' | 'write' | 'atomic';
  readonly isDma: boolean;
  /** By lane that runs: its address, before any offset is added. */
  readonly addresses: ReadonlyMap<number, number>;
  /** By byte of LDS: what is stored there, or 0 for a read. */
  readonly bytes: ReadonlyMap<number, number>;
  /** No byte lies outside these two. */
  readonly span?: readonly [number, number];
  /** How many barriers its wave had passed when it started. */
  readonly phase: number;
  /** The lines of the barriers at which it was unfinished. */
  readonly barriers: number[];
  /** The DMAs of its wave that were unfinished when it started. */
  readonly overtakes: readonly LdsEvent[];
}

const MOST_STEPS = 100_000;
const CAPACITIES: Readonly<Record<string, number>> = { vmcnt: 63, lgkmcnt: 15 };

/** Runs from the first line to `s_endpgm`. No value passes through LDS, so waves run one by one. */
export function runWorkGroup(text: string, options: WorkGroupOptions): LdsEvent[] {
  const { statements, labels } = parse(text);
  const events: LdsEvent[] = [];
  for (let index = 0; 64 * index < options.workItems; index++) {
    const runner = new Runner(
      new Wave(index, options.workItems, (name) => options.argument(name)),
      options,
      events,
    );
    for (let at = 0, steps = 0; statements[at].opcode !== 's_endpgm'; steps++) {
      if (steps === MOST_STEPS) throw new Error('the kernel does not end');
      const statement = statements[at++];
      if (runner.step(statement)) at = labels.get(statement.operands[0]) ?? NaN;
    }
  }
  return events;
}

/** Most events lie apart from all others, so their bytes are listed only on request. */
class Event implements LdsEvent {
  readonly barriers: number[] = [];
  readonly span: readonly [number, number];

  constructor(
    readonly line: number,
    readonly wave: number,
    readonly kind: LdsEvent['kind'],
    readonly isDma: boolean,
    readonly phase: number,
    readonly overtakes: readonly LdsEvent[],
    private readonly record: ByteRecord,
  ) {
    this.span = record.span();
  }

  get addresses(): LdsEvent['addresses'] {
    return this.record.addresses();
  }

  get bytes(): LdsEvent['bytes'] {
    return this.record.bytes();
  }
}

class Runner {
  private phase = 0;
  /** By counter, oldest first; undefined for an operation that is not on LDS. */
  private readonly queues: Record<string, (LdsEvent | undefined)[]> = { vmcnt: [], lgkmcnt: [] };

  constructor(
    private readonly wave: Wave,
    private readonly options: WorkGroupOptions,
    private readonly events: LdsEvent[],
  ) {}

  /** True if it branches. */
  step(statement: Statement): boolean {
    const { wave } = this;
    const { opcode, operands, modifiers, line } = statement;
    if (opcode.includes('branch')) return this.isTaken(opcode);
    if (opcode === 's_waitcnt')
      for (const [counter, count] of modifiers) this.drain(counter, count);
    else if (opcode === 's_barrier') {
      for (const event of [...this.queues.vmcnt, ...this.queues.lgkmcnt])
        event?.barriers.push(line);
      this.phase++;
    } else if (opcode.startsWith('s_load')) {
      for (let word = 0; word < wordCount(operands[0]); word++)
        wave.writeScalar(operands[0], this.options.argument('load'), word);
    } else if (opcode.startsWith('ds_')) this.issue('lgkmcnt', this.dataShare(statement));
    else if (/^(global|buffer|flat)_(load|store|atomic)/.test(opcode))
      this.issue('vmcnt', this.memory(statement));
    else if (operands.length > 1) wave.compute(statement);
    return false;
  }

  private isTaken(opcode: string): boolean {
    const test = opcode.slice('s_cbranch_'.length);
    if (opcode === 's_branch') return true;
    if (test.startsWith('scc')) return this.wave.scc === (test === 'scc1');
    return this.wave.isZero(test.replace(/n?z$/, '')) !== test.endsWith('nz');
  }

  private dataShare({ opcode, operands, modifiers, line }: Statement): LdsEvent {
    const { wave } = this;
    const kind = opcode.startsWith('ds_read')
      ? 'read'
      : opcode.startsWith('ds_write')
        ? 'write'
        : 'atomic';
    const size = Number(/(\d+)$/.exec(opcode)?.[1]) / 8;
    const [address, ...data] = operands.slice(Number(kind === 'read'));
    const stride = size * (opcode.includes('st64') ? 64 : 1);
    const offsets = /^ds_[a-z]+2/.test(opcode)
      ? ['offset0', 'offset1'].map((name) => stride * (modifiers.get(name) ?? 0))
      : [modifiers.get('offset') ?? 0];
    const addresses = wave.readLanes(address);
    const stored = (kind === 'write' ? data : []).map((operand) =>
      Array.from({ length: Math.ceil(size / 4) }, (_, word) => wave.readLanes(operand, word)),
    );
    const bytes = new ByteRecord(wave.lanes, addresses, offsets, size, (lane, part, word) =>
      kind === 'write' ? stored[part][word][lane] : 0,
    );
    if (kind === 'read') this.fill(operands[0], addresses, this.noise());
    return this.record(line, kind, false, bytes);
  }

  private memory({ opcode, operands, modifiers, line }: Statement): LdsEvent | undefined {
    const { wave } = this;
    if (!modifiers.has('lds') && !opcode.includes('_lds_')) {
      const loaded = (offset: number): number =>
        this.options.memory?.(offset) ?? this.noise()(offset);
      if (opcode.includes('_load')) this.fill(operands[0], wave.readLanes(operands[1]), loaded);
      return undefined;
    }
    const size = opcode.endsWith('x4') ? 16 : 4;
    const start = wave.read('m0') % 2 ** 16;
    const sources = wave.readLanes(operands[0]);
    const addresses = sources.map((_, lane) => start + size * lane);
    const [offset, noise] = [modifiers.get('offset') ?? 0, this.noise()];
    const loaded = (lane: number, _: number, word: number): number =>
      noise(sources[lane] + offset + 4 * word);
    return this.record(
      line,
      'write',
      true,
      new ByteRecord(wave.lanes, addresses, [offset], size, loaded),
    );
  }

  private noise(): (offset: number) => number {
    const { phase } = this;
    return (offset) => scramble(offset, phase);
  }

  private fill(
    register: string,
    offsets: readonly number[],
    loaded: (offset: number) => number,
  ): void {
    for (let word = 0; word < wordCount(register); word++)
      this.wave.writeLanes(register, (lane) => loaded(offsets[lane] + 4 * word), word);
  }

  private record(
    line: number,
    kind: LdsEvent['kind'],
    isDma: boolean,
    bytes: ByteRecord,
  ): LdsEvent {
    const overtakes = isDma ? [] : this.queues.vmcnt.filter((event) => event !== undefined);
    const event = new Event(line, this.wave.index, kind, isDma, this.phase, overtakes, bytes);
    this.events.push(event);
    return event;
  }

  /** Issue stalls while a counter is full. */
  private issue(counter: string, event: LdsEvent | undefined): void {
    this.queues[counter].push(event);
    this.drain(counter, CAPACITIES[counter]);
  }

  private drain(counter: string, count: number): void {
    if (counter in this.queues) this.queues[counter].splice(0, this.queues[counter].length - count);
  }
}

function parse(text: string): { statements: Statement[]; labels: Map<string, number> } {
  const statements: Statement[] = [];
  const labels = new Map<string, number>();
  text.split('\n').forEach((raw, index) => {
    const [first = '', ...words] = raw
      .replace(/;.*/, '')
      .split(/[\s,]+/)
      .filter(Boolean);
    if (first.endsWith(':')) labels.set(first.slice(0, -1), statements.length);
    if (!/^[a-z]\w*$/.test(first)) return;
    const isModifier = (word: string): boolean => /^\w+[:(]\w|^(lds|offen)$/.test(word);
    const modifiers = words.filter(isModifier).map((word): [string, number] => {
      const [name, value = '1'] = word.split(/[:()]/);
      // A selector of SDWA stands as the number of its word.
      return [name, Number(value.replace('WORD_', ''))];
    });
    const operands = words.filter((word) => !isModifier(word));
    statements.push({
      line: index + 1,
      opcode: first.replace(/_(e32|e64|sdwa)$/, ''),
      operands,
      modifiers: new Map(modifiers),
    });
  });
  return { statements, labels };
}
