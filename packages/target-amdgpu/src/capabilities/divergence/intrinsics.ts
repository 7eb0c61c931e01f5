import type { DivergenceRule } from '@gpuc/ir';
import {
  ATOMIC,
  CALL,
  CROSS_LANE,
  FLAT_LOAD,
  FOLLOWS,
  LANE_BIT,
  LANE_NUMBER,
  source,
  UNIFORM,
} from './rules.js';

const PREFIX = 'llvm.amdgcn.';
export const WORK_ITEM = source('each work-item has its own id');
const UNKNOWN = source('nothing is known of this intrinsic');

/**
 * Families of `llvm.amdgcn.*`, as patterns for the first words of a name. The first match decides.
 */
const FAMILIES: readonly (readonly [patterns: string, rule: DivergenceRule])[] = [
  [
    'readfirstlane readlane ballot icmp fcmp if.break workgroup.id cluster.workgroup ' +
      's.(getpc|getreg|memtime|memrealtime)',
    UNIFORM,
  ],
  ['workitem.id', WORK_ITEM],
  ['mbcnt writelane permlane.idx.gen', LANE_NUMBER],
  ['if else loop inverse.ballot ps.live live.mask init.whole.wave', LANE_BIT],
  [
    '((raw|struct)(.ptr)?.)?buffer.atomic (image|global|flat|ds).atomic atomic ' +
      'ds.(ordered|fadd|fmin|fmax|bvh.stack|(add|sub).gs.reg)',
    ATOMIC,
  ],
  [
    'ds.(swizzle|permute) (mov|update).dpp8? permlanex?(16|32)? ' +
      '(ds|global).(load|read).tr\\d* cooperative.atomic.load',
    CROSS_LANE,
  ],
  ['mfma smfmac wmma swmmac', source('each lane holds its own part of a matrix')],
  ['interp.(mov|p1|p2(?!.rtz)) lds.(param|direct).load', source('each pixel has its own inputs')],
  ['flat.load', FLAT_LOAD],
  ['call', CALL],
  ['dead', source('it stands for whatever each lane holds')],
  // Memory and the wave's own state.
  [
    '(raw|struct) t?buffer image global cluster ds flat.prefetch load tensor cooperative s exp ' +
      'dispatch queue kernarg implicit implicitarg lds.kernel.id groupstaticsize reloc ' +
      'wavefrontsize wave pops make.buffer.rsrc is addrspacecast',
    FOLLOWS,
  ],
  // Control of lanes and of scheduling.
  [
    'end.cf kill wqm softwqm wwm strict set permlane64 interp init.exec endpgm unreachable ' +
      'cs.chain sched iglp asyncmark wait',
    FOLLOWS,
  ],
  // Arithmetic.
  [
    'add alignbit alignbyte ashr bitop3 class cos cube(id|ma|sc|tc) cvt div [fsu]*dot\\d+c? exp2 ' +
      'fdiv fma fmad fmed3 fmul fract frexp ldexp lerp log m?q?sad mul mulhi perm pk prng rcp rsq ' +
      'sat [su]bfe sffbh sin sqrt tanh trig',
    FOLLOWS,
  ],
];

const OTHER_TARGETS = /^llvm\.(r600|nvvm|spv|dx|genx)\./;

/** The rules of intrinsics, as far as their names decide them. */
export class IntrinsicRules {
  private readonly families = FAMILIES.map(([patterns, rule]) => {
    const alternatives = patterns.replaceAll('.', '\\.').replaceAll(' ', '|');
    return { pattern: new RegExp(`^(${alternatives})(\\.|$)`), rule };
  });
  private readonly known = new Map<string, DivergenceRule>();

  ruleFor(name: string): DivergenceRule {
    let rule = this.known.get(name);
    if (rule === undefined) this.known.set(name, (rule = this.classify(name)));
    return rule;
  }

  private classify(name: string): DivergenceRule {
    if (!name.startsWith(PREFIX)) return OTHER_TARGETS.test(name) ? UNKNOWN : FOLLOWS;
    const words = name.slice(PREFIX.length);
    return this.families.find(({ pattern }) => pattern.test(words))?.rule ?? UNKNOWN;
  }
}
