import type { Random } from '../random.js';
import { LOCAL_APERTURE } from './machine.js';

/** An address register, with the truth about it that a memory operand may tell. */
export interface Pointer {
  readonly register: string;
  /** The IR value, or undefined where it was computed from loaded data. */
  readonly value: string | undefined;
  /** From that value. */
  readonly offset: number;
  readonly scopes: string;
}

const USE = /%\d+(?![\d:])/g;
const P = 0x1_ffff_f000;
const Q = 0x2_ffff_fff0;
const CONSTANT = 0x5_0000_0000;
const halves = (address: number): number[] => [address >>> 0, Math.floor(address / 2 ** 32)];

/**
 * `@a` and `@b` are apart, and `%p` is apart from all else. `%a0` and `%a1` overlap, and so do `%q`,
 * `%r` and the descriptors, by amounts that the code does not show.
 */
export const EMBEDDED_IR = `--- |
  target triple = "amdgcn-amd-amdhsa"
  @a = external addrspace(3) global [65536 x i8]
  @b = external addrspace(3) global [65536 x i8]
  define void @block(ptr addrspace(1) noalias %p, ptr addrspace(1) %q, ptr addrspace(1) %r, i32 %i) {
    %a0 = getelementptr i8, ptr addrspace(3) @a, i32 0
    %a1 = getelementptr i8, ptr addrspace(3) @a, i32 %i
    %b0 = getelementptr i8, ptr addrspace(3) @b, i32 %i
    ret void
  }
  !0 = distinct !{!0}
  !1 = distinct !{!1, !0}
  !2 = distinct !{!2, !0}
  !3 = !{!1}
  !4 = !{!2}
...
`;
export const IN_A = ', !alias.scope !3, !noalias !4';
export const IN_B = ', !alias.scope !4, !noalias !3';

export function inputsFor(random: Random): Record<string, number[]> {
  const shift = (): number => 8 * random.integer(0, 2);
  return {
    vgpr0: [0],
    vgpr1: [shift()],
    vgpr2: [0x20000],
    vgpr3: [shift()],
    vgpr4_vgpr5: halves(P),
    vgpr6_vgpr7: halves(Q),
    vgpr8_vgpr9: halves(Q + shift()),
    vgpr10_vgpr11: [shift(), LOCAL_APERTURE],
    sgpr0_sgpr1_sgpr2_sgpr3: [...halves(Q + shift()), 0, 0],
    sgpr4_sgpr5: halves(Q + shift()),
    sgpr6_sgpr7: halves(CONSTANT),
    sgpr8_sgpr9_sgpr10_sgpr11_sgpr12_sgpr13_sgpr14_sgpr15: [...halves(Q), 0, 0, 0, 0, 0, 0],
  };
}

/** Collects a block's lines, and numbers its registers. */
export class BlockWriter {
  private readonly lines: string[] = [];
  private next = 0;

  constructor(private readonly alignsTuples: boolean) {}

  vectorClass(dwords: number, bank = 'vreg'): string {
    if (dwords === 1) return bank === 'av' ? 'av_32' : `${bank[0]}gpr_32`;
    return `${bank}_${32 * dwords}${this.alignsTuples ? '_align2' : ''}`;
  }

  fresh(): string {
    return `%${this.next++}`;
  }

  add(line: string): void {
    this.lines.push(line);
  }

  define(registerClass: string, rest: string): string {
    const register = this.fresh();
    this.add(`${register}:${registerClass} = ${rest}`);
    return register;
  }

  /** With `killed` on the last use of each register, as instruction selection leaves it. */
  finish(): string[] {
    const seen = new Set<string>();
    const marked = this.lines.toReversed().map((line) => {
      const uses = line.match(USE) ?? [];
      const isLast = (use: string): boolean =>
        !seen.has(use) && uses.filter((u) => u === use).length === 1;
      const text = line.replace(USE, (use) => (isLast(use) ? `killed ${use}` : use));
      for (const use of uses) seen.add(use);
      return text;
    });
    return marked.reverse();
  }
}
