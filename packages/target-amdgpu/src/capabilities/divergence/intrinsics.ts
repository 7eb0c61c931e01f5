import type { DivergenceRule } from '@gpuc/ir';
import {
  ATOMIC,
  CALL,
  CROSS_LANE,
  FLAT_LOAD,
  FOLLOWS,
  INACTIVE_LANES,
  LANE_BIT,
  LANE_NUMBER,
  MAY_ADD_LANE,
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
    'ds.(swizzle|permute) (mov|update).dpp8? permlanex?(16|32|64)? cvt.scale.pk\\d+ ' +
      '(ds|global).(load|read).tr\\d* cooperative.atomic.load',
    CROSS_LANE,
  ],
  ['set.inactive', INACTIVE_LANES],
  // All lanes read one lane if they agree on which, but a lane that is off may hold anything.
  ['wave.shuffle', { kind: 'operands', only: [1] }],
  ['(raw|struct)(.ptr)?(.atomic)?.t?buffer.load(?!.lds)', MAY_ADD_LANE],
  [
    'image.(getlod|(sample|gather4)(?!(.c)?.(lz?|c?d)\\b)) interp.(inreg|p10.rtz|p2.rtz)',
    source('it uses the other lanes of its quad, which may be off'),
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
    'end.cf kill wqm softwqm wwm strict init.exec endpgm unreachable ' +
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

  constructor(private readonly permutesWithinHalves: () => boolean) {}

  ruleFor(name: string): DivergenceRule {
    let rule = this.known.get(name);
    if (rule === undefined) this.known.set(name, (rule = this.classify(name)));
    return rule;
  }

  private classify(name: string): DivergenceRule {
    if (!name.startsWith(PREFIX)) return OTHER_TARGETS.test(name) ? UNKNOWN : FOLLOWS;
    const words = name.slice(PREFIX.length);
    if (words.startsWith('ds.bpermute') && this.permutesWithinHalves()) return CROSS_LANE;
    return this.families.find(({ pattern }) => pattern.test(words))?.rule ?? UNKNOWN;
  }
}
