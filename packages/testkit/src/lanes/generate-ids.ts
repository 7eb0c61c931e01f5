import { createGraph, dominators } from '@gpuc/ir';
import { createRandom, type Random } from '../random.js';
import { generateFlow } from './generate.js';
import { IdExpressions } from './id-expressions.js';

export interface IdKernelOptions {
  /** Adds loops as LLVM has them after structuring, which leave through a mask of lanes. */
  readonly breakMasks?: boolean;
}

export interface IdKernel {
  /** A module whose first function is `@kernel(ptr %table, ptr %out, i32 %n, i32 %m)`. */
  readonly text: string;
  readonly waveSize: 32 | 64;
  /** A size with which it may be launched, whether or not it says so. */
  readonly workGroupSize: readonly [x: number, y: number, z: number];
}

const CHIPS = [
  { waveSize: 64, attributes: '"target-cpu"="gfx942"' },
  { waveSize: 32, attributes: '"target-cpu"="gfx1100"' },
  { waveSize: 64, attributes: '"target-cpu"="gfx1100" "target-features"="+wavefrontsize64"' },
] as const;

const ROW_LENGTHS = [1, 8, 16, 24, 32, 48, 64, 65, 96, 128, 128, 192, 192, 256];
const PARAMETERS = 'ptr addrspace(4) %table, ptr addrspace(1) %out, i32 %n, i32 %m';
const DECLARATIONS = [
  ...[...'xyz'].map((dimension) => `i32 @llvm.amdgcn.workitem.id.${dimension}()`),
  'i32 @llvm.amdgcn.mbcnt.lo(i32, i32)',
  'i32 @llvm.amdgcn.mbcnt.hi(i32, i32)',
  'i32 @llvm.amdgcn.ds.bpermute(i32, i32)',
];

/**
 * A kernel and the internal functions that it calls, with random control flow. They shift, divide
 * and compare ids by amounts near the wave's size, so that many values are uniform by a narrow
 * margin and many just fail to be, and they branch, load, shuffle and call by the results.
 */
export function generateIdKernel(seed: number, options: IdKernelOptions = {}): IdKernel {
  const random = createRandom(seed);
  const { waveSize, attributes } = random.pick(CHIPS);
  const x = random.pick(ROW_LENGTHS);
  // In a group of one wave, most of the values that lose the lane's bits are mere constants.
  const fitting = [1, 2, 3, 4, 8, 16].filter((rows) => x * rows <= 256);
  const y = random.pick(fitting.slice(x <= waveSize && random.chance(0.9) ? -2 : 0));
  const z = x * y <= 128 && random.chance(0.25) ? 2 : 1;
  // A group at the edge of the grid is narrower than the kernel asks for.
  const isCut = random.chance(0.1);
  const callees = ['@f', '@g'].slice(0, random.pick([0, 0, 0, 1, 2]));
  const bodyOf = (isKernel: boolean): string =>
    new BodyWriter(random, { size: [x, y], waveSize, callees, isKernel, ...options }).write();
  const required = random.chance(0.8) ? ' !reqd_work_group_size !0' : '';
  const text = [
    'target triple = "amdgcn-amd-amdhsa"',
    `define amdgpu_kernel void @kernel(${PARAMETERS}) #0${required} {\n${bodyOf(true)}}`,
    ...callees.map((name) => `define internal void ${name}(${PARAMETERS}) #0 {\n${bodyOf(false)}}`),
    ...DECLARATIONS.map((declaration) => `declare ${declaration}`),
    `attributes #0 = { convergent noinline ${attributes} "amdgpu-flat-work-group-size"="1,${x * y * z}" "uniform-work-group-size"="${!isCut}" }`,
    `!0 = !{i32 ${x}, i32 ${y}, i32 ${z}}\n`,
  ].join('\n');
  return { text, waveSize, workGroupSize: [isCut ? random.integer(1, x) : x, y, z] };
}

interface BodyOptions extends IdKernelOptions {
  readonly size: readonly [x: number, y: number];
  readonly waveSize: number;
  readonly callees: readonly string[];
  readonly isKernel: boolean;
}

class BodyWriter {
  private readonly code: IdExpressions;

  constructor(
    private readonly random: Random,
    private readonly options: BodyOptions,
  ) {
    this.code = new IdExpressions(random, options.size, options.waveSize);
  }

  write(): string {
    const { random, code, options } = this;
    const size = random.integer(1, options.isKernel ? 6 : 3);
    const graph = createGraph(size === 1 ? [[]] : generateFlow(random, size, random.chance(0.2)));
    const tree = dominators(graph);
    code.begin(['%n', '%m']);
    code.ids(options.isKernel);
    if (options.breakMasks && random.chance(0.15)) this.maskedLoop();
    const entry = `entry:\n${code.lines.join('')}  br label %b0\n`;
    const scopes: (readonly string[])[] = [];
    const bodies: string[] = [];
    const first = code.scope;
    for (const block of tree.preorder) {
      const inherited = block === 0 ? first : scopes[tree.parent(block)];
      code.begin(block === 0 ? inherited : [...inherited, `%in${block}`]);
      for (let count = random.integer(1, 3); count > 0; count--) this.statement();
      this.terminator(graph.successors[block]);
      scopes[block] = code.scope;
      bodies[block] = code.lines.join('');
    }
    const blocks = bodies.map((body, block) => {
      const incoming = graph.predecessors[block].map(
        (from) => `[ ${random.pick([...scopes[from].slice(-3), `${from}`])}, %b${from} ]`,
      );
      const phi = block === 0 ? '' : `  %in${block} = phi i32 ${incoming.join(', ')}\n`;
      return `b${block}:\n${phi}${body}`;
    });
    return entry + blocks.join('');
  }

  private statement(): void {
    const { random, code } = this;
    const { callees, isKernel } = this.options;
    if (callees.length > 0 && random.chance(isKernel ? 0.3 : 0.2)) return this.call();
    if (!random.chance(0.15)) return code.value();
    const slot = code.emit(`getelementptr i32, ptr addrspace(1) %out, i32 ${code.operand()}`);
    code.line(`store i32 ${code.operand()}, ptr addrspace(1) ${slot}`);
  }

  private call(): void {
    const { random, code } = this;
    const named = (): string => random.pick(this.options.callees);
    const callee = random.chance(0.12)
      ? code.emit(`select i1 ${code.comparison()}, ptr ${named()}, ptr ${named()}`)
      : named();
    const given = [code.narrowed(), code.operand()].map((value) => `i32 ${value}`).join(', ');
    code.line(`call void ${callee}(ptr addrspace(4) %table, ptr addrspace(1) %out, ${given})`);
  }

  private terminator(successors: readonly number[]): void {
    const { code } = this;
    const [first, ...others] = successors.map((to) => `label %b${to}`);
    if (successors.length < 2) return code.line(first ? `br ${first}` : 'ret void');
    if (others.length === 1) return code.line(`br i1 ${code.comparison()}, ${first}, ${others[0]}`);
    const cases = others.map((label, at) => `i32 ${at}, ${label}`).join(' ');
    code.line(`switch i32 ${code.narrowed()}, ${first} [ ${cases} ]`);
  }

  /** Lanes leave after up to four trips. The mask may be read as data, too. */
  private maskedLoop(): void {
    const { code } = this;
    const mask = `i${this.options.waveSize}`;
    const trips = code.emit(`and i32 ${code.operand()}, 3`);
    code.line('br label %masked');
    code.lines.push('masked:\n');
    code.line(`%gone = phi ${mask} [ 0, %entry ], [ %mask, %masked ]`);
    code.line('%trip = phi i32 [ 0, %entry ], [ %next, %masked ]');
    code.line('%next = add i32 %trip, 1');
    const stop = code.emit(`icmp uge i32 %trip, ${trips}`);
    code.line(`%mask = call ${mask} @llvm.amdgcn.if.break.${mask}(i1 ${stop}, ${mask} %gone)`);
    const isDone = code.emit(`call i1 @llvm.amdgcn.loop.${mask}(${mask} %mask)`);
    code.line(`br i1 ${isDone}, label %left, label %masked`);
    code.lines.push('left:\n');
    code.line(`%mask.out = phi ${mask} [ %mask, %masked ]`);
    code.line(`call void @llvm.amdgcn.end.cf.${mask}(${mask} %mask.out)`);
    if (this.random.chance(0.4)) code.emit(`add ${mask} %mask.out, 1`);
  }
}
