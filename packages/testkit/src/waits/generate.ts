import { createRandom, type Random } from '../random.js';
import { chipNamed } from './chip.js';
import { instructionMenu, type Spelling } from './instruction-menu.js';

/**
 * - `contiguous`: the loop's blocks lie together, and each back edge goes to its header.
 * - `nested`: back edges go to any earlier block of the loop, and nothing jumps in.
 * - `discontiguous`: as `contiguous`, with the blocks laid out in any order.
 * - `irreducible`: as `nested`, but with several ways in, and laid out in any order.
 */
export type LoopShape = 'contiguous' | 'nested' | 'discontiguous' | 'irreducible';

export interface WaitProgramOptions {
  readonly seed: number;
  readonly chip: string;
  readonly format: 'asm' | 'mir';
  readonly backEdges: number;
  readonly shape: LoopShape;
}

interface Node {
  readonly code: readonly Spelling[];
  /** Where a conditional branch at its end goes. */
  readonly taken?: number;
  /** Undefined for the last block. */
  readonly next?: number;
}

/** A kernel with no waits: a loop of loads, stores and their uses, with branches that can't be foreseen. */
export function generateWaitProgram(options: WaitProgramOptions): string {
  const { seed, chip, format, backEdges, shape } = options;
  const random = createRandom(seed);
  const instruction = instructionMenu(chipNamed(chip), random);
  const targets = branchTargets(backEdges, shape, random);
  const nodes = targets.map((taken, index) => ({
    code: Array.from({ length: random.integer(0, 5) }, instruction),
    taken,
    next: index + 1 < targets.length ? index + 1 : undefined,
  }));
  const rest = nodes.map((_, index) => index).slice(1);
  const scattered = shape === 'discontiguous' || shape === 'irreducible';
  const layout = [0, ...(scattered ? random.shuffle(rest) : rest)];
  return (format === 'asm' ? printAssembly : printMir)(nodes, layout, chip);
}

/** Blocks 0 and 1 come before the loop, 2 is its header, and the last two follow it. */
function branchTargets(backEdges: number, shape: LoopShape, random: Random): Node['taken'][] {
  const header = 2;
  const others = Array<boolean>(random.integer(1, 3 + (backEdges >> 1))).fill(false);
  const latches = [
    ...random.shuffle([...others, ...Array<boolean>(backEdges - 1).fill(true)]),
    true,
  ];
  const foot = header + latches.length - 1;
  const toHeaderOnly = shape === 'contiguous' || shape === 'discontiguous';
  const inLoop = latches.map((isLatch, offset) => {
    const block = header + offset;
    if (isLatch) return toHeaderOnly || block === foot ? header : random.integer(header, block);
    // A jump ahead could enter an inner loop from the side.
    if (shape === 'nested') return random.chance(0.3) ? foot + 2 : undefined;
    return random.chance(0.7) ? random.integer(block + 2, foot + 2) : undefined;
  });
  const sideEntry = shape === 'irreducible' ? random.integer(header + 1, foot) : undefined;
  return [random.chance(0.3) ? foot + 1 : undefined, sideEntry, ...inLoop, undefined, undefined];
}

function printAssembly(nodes: readonly Node[], layout: readonly number[], chip: string): string {
  const lines = layout.flatMap((index, place) => {
    const { code, taken, next } = nodes[index];
    const body = code.map(({ asm }) => asm);
    if (taken !== undefined) body.push('s_lshr_b32 s20, s20, 1', `s_cbranch_scc1 .LBB0_${taken}`);
    if (next === undefined) body.push('s_endpgm');
    else if (next !== layout[place + 1]) body.push(`s_branch .LBB0_${next}`);
    return [index === 0 ? 'kernel:' : `.LBB0_${index}:`, ...body.map((line) => `\t${line}`)];
  });
  return [`\t.amdgcn_target "amdgcn-amd-amdhsa--${chip}"`, '\t.text', ...lines, ''].join('\n');
}

function printMir(nodes: readonly Node[], layout: readonly number[], chip: string): string {
  const lines = layout.flatMap((index, place) => {
    const { code, taken, next } = nodes[index];
    const body = code.map(({ mir }) => mir);
    if (taken !== undefined) {
      body.push('$sgpr20 = S_LSHR_B32 $sgpr20, 1, implicit-def $scc');
      body.push(`S_CBRANCH_SCC1 %bb.${taken}, implicit $scc`);
    }
    if (next === undefined) body.push('S_ENDPGM 0');
    else if (next !== layout[place + 1]) body.push(`S_BRANCH %bb.${next}`);
    return [`  bb.${index}:`, ...body.map((line) => `    ${line}`)];
  });
  return [
    '--- |',
    '  target triple = "amdgcn-amd-amdhsa"',
    `  define amdgpu_kernel void @kernel() "target-cpu"="${chip}" { ret void }`,
    '...',
    '---',
    'name: kernel',
    'machineFunctionInfo:',
    '  isEntryFunction: true',
    'body: |',
    ...lines,
    '...',
    '',
  ].join('\n');
}
