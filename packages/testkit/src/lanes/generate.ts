import { createGraph, dominators, type DominatorTree, type Graph } from '@gpuc/ir';
import { createRandom, type Random } from '../random.js';

export interface KernelOptions {
  /** Lets back edges go anywhere, which most often gives some cycle several entries. */
  readonly irreducible?: boolean;
  /** Adds calls that read other lanes, or write those that are off, and buffer loads. */
  readonly crossLane?: boolean;
  /** From 4 to 12 by default. */
  readonly blocks?: number;
}

const VARIABLES = ['x', 'y', 'z'];

/** Each `_` is an operand. The second descriptor adds the lane's number. */
const CROSS_LANE_CALLS = [
  'readfirstlane.i32(_)',
  'readlane.i32(_, _)',
  'wave.shuffle.i32(_, _)',
  'wave.reduce.add.i32(_, i32 0)',
  'ds.bpermute(_, _)',
  'permlane64.i32(_)',
  'set.inactive.i32(_, _)',
  'strict.wwm.i32(_)',
  'raw.buffer.load.i32(<4 x i32> <i32 0, i32 0, i32 -1, i32 0>, _, i32 0, i32 0)',
  'raw.buffer.load.i32(<4 x i32> <i32 0, i32 0, i32 -1, i32 8388608>, _, i32 0, i32 0)',
];

const DECLARATIONS = `target triple = "amdgcn-amd-amdhsa"
declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.s.getreg(i32)
declare i32 @lane_input()
`;

/** Successor lists in which node 0 has no predecessor and reaches every node. */
export function generateFlow(random: Random, size: number, irreducible: boolean): number[][] {
  const edges = Array.from({ length: size }, (): number[] => []);
  const link = (from: number, to: number): void => {
    if (!edges[from].includes(to) && edges[from].length < 3) edges[from].push(to);
  };
  for (let to = 1; to < size; to++) link(random.integer(Math.max(0, to - 3), to - 1), to);
  for (let from = 0; from < size - 1; from++) {
    if (random.chance(edges[from].length === 0 ? 0.8 : 0.35))
      link(from, random.integer(from + 1, size - 1));
  }
  const tree = dominators(createGraph(edges));
  for (let count = random.integer(irreducible ? 1 : 0, 1 + (size >> 2)); count > 0; count--) {
    const from = random.integer(1, size - 1);
    const earlier = [...edges.keys()].slice(1, from + 1);
    link(from, random.pick(earlier.filter((to) => irreducible || tree.dominates(to, from))));
  }
  return edges.map((targets) => random.shuffle(targets));
}

/**
 * A module with one kernel, `@kernel`, of random control flow in which uniform and divergent
 * branches mix. Its arithmetic loses no bits, so that a difference between lanes stays visible.
 */
export function generateKernel(seed: number, options: KernelOptions = {}): string {
  const random = createRandom(seed);
  const size = options.blocks ?? random.integer(4, 12);
  const graph = createGraph(generateFlow(random, size, options.irreducible ?? false));
  const body = new KernelWriter(random, graph, options.crossLane ?? false).write();
  return `${DECLARATIONS}define amdgpu_kernel void @kernel(i32 %n) {\n${body}}\n`;
}

class KernelWriter {
  private readonly tree: DominatorTree;
  private readonly divergentShare: number;
  /** For each block, what each variable stands for at its end. */
  private readonly scopes: string[][] = [];
  private readonly phis: number[][] = [];
  private readonly bodies: string[][] = [];

  constructor(
    private readonly random: Random,
    private readonly graph: Graph,
    private readonly crossLane: boolean,
  ) {
    this.tree = dominators(graph);
    this.divergentShare = random.pick([0.15, 0.3, 0.5]);
  }

  write(): string {
    for (const block of this.tree.preorder) this.fill(block);
    const blocks = this.bodies.map((body, block) => {
      const lines = [...this.phis[block].map((variable) => this.phi(block, variable)), ...body];
      return `b${block}:\n${lines.map((line) => `  ${line}\n`).join('')}`;
    });
    return blocks.join('');
  }

  private fill(block: number): void {
    const { random } = this;
    const scope = block === 0 ? ['%n', '1', '2'] : [...this.scopes[this.tree.parent(block)]];
    const merges = this.graph.predecessors[block].length > 1;
    this.phis[block] = [...VARIABLES.keys()].filter(
      () => random.chance(merges ? 0.8 : 0.1) && block > 0,
    );
    for (const variable of this.phis[block]) scope[variable] = `%${VARIABLES[variable]}${block}.in`;
    const body = block === 0 ? ['%id = call i32 @llvm.amdgcn.workitem.id.x()'] : [];
    VARIABLES.forEach((letter, variable) => {
      if (random.chance(0.45)) return;
      body.push(`%${letter}${block} = ${this.expression(scope, variable)}`);
      scope[variable] = `%${letter}${block}`;
    });
    this.scopes[block] = scope;
    this.bodies[block] = [...body, ...this.terminator(block, scope)];
  }

  private expression(scope: readonly string[], variable: number): string {
    const { random } = this;
    if (this.crossLane && random.chance(0.3)) {
      const operand = (): string => `i32 ${random.pick([...scope, '%id', '%n'])}`;
      return `call i32 @llvm.amdgcn.${random.pick(CROSS_LANE_CALLS).replaceAll('_', operand)}`;
    }
    if (random.chance(0.2)) return 'call i32 @llvm.amdgcn.s.getreg(i32 0)';
    if (random.chance(0.03)) return `add i32 ${scope[variable]}, %id`;
    return `add i32 ${random.chance(0.7) ? scope[variable] : random.pick(scope)}, ${this.constant()}`;
  }

  private phi(block: number, variable: number): string {
    const constants = this.random.chance(0.3);
    const inputs = this.graph.predecessors[block].map(
      (from) => `[ ${constants ? this.constant() : this.scopes[from][variable]}, %b${from} ]`,
    );
    return `%${VARIABLES[variable]}${block}.in = phi i32 ${inputs.join(', ')}`;
  }

  private terminator(block: number, scope: readonly string[]): string[] {
    const labels = this.graph.successors[block].map((to) => `label %b${to}`);
    if (labels.length < 2) return [labels.length === 0 ? 'ret void' : `br ${labels[0]}`];
    const choice = `%choice${block}`;
    const lines = [`${choice} = ${this.choice(scope)}`];
    if (labels.length === 2) {
      const test = `%test${block}`;
      return [
        ...lines,
        `${test} = icmp slt i32 ${choice}, 0`,
        `br i1 ${test}, ${labels.join(', ')}`,
      ];
    }
    const cases = `[\n    i32 0, ${labels[1]}\n    i32 1, ${labels[2]}\n  ]`;
    const way = `%way${block}`;
    return [...lines, `${way} = urem i32 ${choice}, 3`, `switch i32 ${way}, ${labels[0]} ${cases}`];
  }

  private choice(scope: readonly string[]): string {
    const { random } = this;
    if (random.chance(this.divergentShare)) return 'call i32 @lane_input()';
    if (random.chance(0.7)) return 'call i32 @llvm.amdgcn.s.getreg(i32 0)';
    return `mul i32 ${random.pick(scope)}, ${2 * this.constant() + 1}`;
  }

  private constant(): number {
    return this.random.integer(1, 2 ** 30 - 1);
  }
}
