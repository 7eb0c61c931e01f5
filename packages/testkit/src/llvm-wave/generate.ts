import { createRandom, type Random } from '../random.js';
import {
  amdgpuDialect,
  amdgpuTableDialect,
  xeDialect,
  type Call,
  type Dialect,
} from './dialects.js';

export interface ResourceKernelOptions {
  readonly target: 'xe' | 'amdgpu';
  /** How many distinct resources 32 lanes start with, from 1 to 32. */
  readonly resources: number;
  /** On AMDGPU, loads the descriptors from a table instead of computing them. */
  readonly fromTable?: boolean;
}

/**
 * Writes `@kernel(i32 %uniform, ptr addrspace(1) %out)`, which accesses uniform and divergent
 * resources in branches and loops, irreducible ones too, and stores a digest of all that it read.
 */
export function generateResourceKernel(seed: number, options: ResourceKernelOptions): string {
  const amdgpu = options.fromTable ? amdgpuTableDialect : amdgpuDialect;
  const dialect = options.target === 'xe' ? xeDialect : amdgpu;
  return new KernelWriter(createRandom(seed), dialect).write(options.resources);
}

/** The values that flow through the kernel. */
interface State {
  readonly digest: string;
  readonly handle: string;
}

/** A state as it leaves a block. */
interface Edge extends State {
  readonly from: string;
}

class KernelWriter {
  private readonly lines: string[] = [];
  private readonly declarations = new Set<string>();
  private names = 0;
  private block = '%entry';

  constructor(
    private readonly random: Random,
    private readonly dialect: Dialect,
  ) {}

  write(resources: number): string {
    const { header, convention, footer, laneId } = this.dialect;
    const id = this.call(laneId);
    this.lines.push(
      `  %lane = ${laneId[0] === 'i32' ? 'bitcast' : 'zext'} ${laneId[0]} ${id} to i32`,
    );
    const shuffled = this.emit(`mul i32 %lane, ${this.random.integer(0, 15) * 2 + 1}`);
    this.lines.push(`  %handle = urem i32 ${this.emit(`and i32 ${shuffled}, 31`)}, ${resources}`);
    this.finish(this.statements(this.accesses({ digest: '%lane', handle: '%handle' }), 2));
    const signature = `define ${convention} void @kernel(i32 %uniform, ptr addrspace(1) %out) {`;
    const body = this.unnameSome(this.lines.join('\n'));
    return [header, signature, 'entry:', body, '}', ...this.declarations, footer, ''].join('\n');
  }

  private statements(initial: State, depth: number): State {
    let state = initial;
    for (let count = this.random.integer(1, 2); count > 0; count--) {
      const construct = this.random.pick(['branch', 'loop', 'tangle', 'earlyReturn'] as const);
      if (depth > 0) state = this[construct](state, depth - 1);
      state = this.accesses(state);
    }
    return state;
  }

  private accesses(initial: State): State {
    const { random, dialect } = this;
    const pickHandle = (): string => random.pick([initial.handle, '%handle', '%uniform']);
    const handle = random.chance(0.8) ? initial.handle : pickHandle();
    const handles = { first: handle, second: pickHandle(), third: pickHandle() };
    const make = (from: string): string => dialect.makeResource(from, (text) => this.emit(text));
    const shared = make(handle);
    let { digest } = initial;
    for (let count = random.integer(1, 4); count > 0; count--) {
      const call = random.pick(dialect.accesses)({
        resource: (role) => (role === 'first' && random.chance(0.7) ? shared : make(handles[role])),
        offset: `i32 ${random.pick(['%lane', '%lane', digest])}`,
        data: `i32 ${digest}`,
        scalarOffset: `i32 ${random.pick(['0', '0', '%uniform', handles.second])}`,
      });
      digest = this.absorb(digest, call[0], this.call(call));
    }
    const next = random.chance(0.2) ? this.emit(`and i32 ${digest}, 3`) : initial.handle;
    return { digest, handle: random.chance(0.15) ? '%uniform' : next };
  }

  private absorb(digest: string, type: string, result: string): string {
    if (type === 'void') return digest;
    let part = type === 'i32' ? result : this.emit(`extractelement ${type} ${result}, i32 1`);
    if (type.includes('float')) part = this.emit(`fptoui float ${part} to i32`);
    return this.emit(`add i32 ${this.emit(`mul i32 ${digest}, 31`)}, ${part}`);
  }

  private branch(state: State, depth: number): State {
    const [then, otherwise, join] = [this.fresh(), this.fresh(), this.fresh()];
    this.branchOn(state, then, otherwise);
    const edges = [then, otherwise].map((label, at) => {
      this.start(label);
      // Constants that meet here are each uniform, but their phi need not be.
      const inner = this.statements(
        { ...state, handle: this.random.pick([state.handle, `${at}`]) },
        depth,
      );
      this.lines.push(`  br label ${join}`);
      return { ...inner, from: this.block };
    });
    return this.join(join, edges);
  }

  /** Its counter is a handle that is uniform inside the loop, and divergent after it. */
  private loop(state: State, depth: number): State {
    const [header, latch, exit, counter, next, digest] = Array.from({ length: 6 }, () =>
      this.fresh(),
    );
    const trips = this.emit(`urem i32 ${this.random.pick(['%lane', '%uniform'])}, 3`);
    const from = this.block;
    this.lines.push(`  br label ${header}`);
    this.start(header);
    const current = this.emit(`phi i32 [ ${state.digest}, ${from} ], [ ${digest}, ${latch} ]`);
    this.lines.push(`  ${counter} = phi i32 [ 0, ${from} ], [ ${next}, ${latch} ]`);
    const inner = this.statements(
      { digest: current, handle: this.random.pick([counter, state.handle]) },
      depth,
    );
    this.lines.push(`  br label ${latch}`);
    this.start(latch);
    this.lines.push(
      `  ${digest} = xor i32 ${inner.digest}, ${counter}`,
      `  ${next} = add i32 ${counter}, 1`,
    );
    this.lines.push(
      `  br i1 ${this.emit(`icmp ult i32 ${counter}, ${trips}`)}, label ${header}, label ${exit}`,
    );
    this.start(exit);
    return { digest, handle: counter };
  }

  /** A loop with two entries. */
  private tangle(state: State): State {
    const pair = (): string[] => [this.fresh(), this.fresh()];
    const [labels, tails, digests, counters] = [pair(), pair(), pair(), pair()];
    const [from, exit] = [this.block, this.fresh()];
    this.branchOn(state, labels[0], labels[1]);
    const edges = labels.map((label, at) => {
      const other = 1 - at;
      this.start(label);
      const digest = this.emit(
        `phi i32 [ ${state.digest}, ${from} ], [ ${digests[other]}, ${tails[other]} ]`,
      );
      const counter = this.emit(
        `phi i32 [ ${at}, ${from} ], [ ${counters[other]}, ${tails[other]} ]`,
      );
      const inner = this.accesses({ digest, handle: this.random.pick([counter, state.handle]) });
      this.lines.push(`  br label ${tails[at]}`);
      this.start(tails[at]);
      this.lines.push(
        `  ${digests[at]} = add i32 ${inner.digest}, 1`,
        `  ${counters[at]} = add i32 ${counter}, 1`,
      );
      this.lines.push(
        `  br i1 ${this.emit(`icmp ult i32 ${counter}, 2`)}, label ${labels[other]}, label ${exit}`,
      );
      return { digest: digests[at], handle: counter, from: this.block };
    });
    return this.join(exit, edges);
  }

  private earlyReturn(state: State): State {
    const [leave, stay] = [this.fresh(), this.fresh()];
    const few = this.emit(`and i32 ${state.digest}, 7`);
    this.lines.push(`  switch i32 ${few}, label ${stay} [ i32 0, label ${leave} ]`);
    this.start(leave);
    this.finish(this.accesses(state));
    this.start(stay);
    return state;
  }

  private finish({ digest }: State): void {
    const slot = this.emit('getelementptr i32, ptr addrspace(1) %out, i32 %lane');
    this.lines.push(`  store i32 ${digest}, ptr addrspace(1) ${slot}`, '  ret void');
  }

  private branchOn({ digest }: State, then: string, otherwise: string): void {
    const tested = this.random.pick([digest, '%lane', '%uniform']);
    const bit = this.emit(`and i32 ${tested}, ${1 << this.random.integer(0, 3)}`);
    this.lines.push(
      `  br i1 ${this.emit(`icmp eq i32 ${bit}, 0`)}, label ${then}, label ${otherwise}`,
    );
  }

  private join(label: string, edges: readonly Edge[]): State {
    const phi = (part: keyof State): string =>
      this.emit(`phi i32 ${edges.map((edge) => `[ ${edge[part]}, ${edge.from} ]`).join(', ')}`);
    this.start(label);
    return { digest: phi('digest'), handle: phi('handle') };
  }

  private call([result, name, ...given]: Call): string {
    const types = given.map((argument) => argument.slice(0, argument.lastIndexOf(' ')));
    this.declarations.add(`declare ${result} @${name}(${types.join(', ')})`);
    const text = `call ${result} @${name}(${given.join(', ')})`;
    if (result !== 'void') return this.emit(text);
    this.lines.push(`  ${text}`);
    return '';
  }

  private emit(text: string): string {
    const ref = this.fresh();
    this.lines.push(`  ${ref} = ${text}`);
    return ref;
  }

  private start(label: string): void {
    this.lines.push(`${label.slice(1)}:`);
    this.block = label;
  }

  private fresh(): string {
    return `%v${this.names++}`;
  }

  /** Numbers about half of the values and blocks, in the order of their definitions. */
  private unnameSome(body: string): string {
    const numbers = new Map<string, number>();
    for (const [, name] of body.matchAll(/^(?: {2}%)?(v\d+)(?: =|:)/gm)) {
      if (this.random.chance(0.5)) numbers.set(name, numbers.size);
    }
    return body.replace(/(?<=^|%)v\d+\b/gm, (name) => String(numbers.get(name) ?? name));
  }
}
