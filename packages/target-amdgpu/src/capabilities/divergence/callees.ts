import type { DivergenceRule, LlvmGlobal } from '@gpuc/ir';
import type { IntrinsicRules } from './intrinsics.js';
import { CALL } from './rules.js';

/** The intrinsics whose rule depends on their operands. */
export type OperandDependent = 'register' | 'cast' | 'load';

const BY_OPERANDS: readonly (readonly [RegExp, OperandDependent])[] = [
  [/^llvm\.read_(volatile_)?register/, 'register'],
  [/^llvm\.amdgcn\.addrspacecast/, 'cast'],
  [/^llvm\.(masked\.(load|gather|expandload)|matrix\.column\.major\.load|load\.relative)/, 'load'],
  [/^llvm\.(experimental\.)?vp\.(strided\.)?(load|gather)/, 'load'],
];

/** What is known of the functions that one module calls. */
export class CalleeRules {
  private readonly known = new Map<LlvmGlobal, DivergenceRule | OperandDependent>();

  constructor(private readonly intrinsics: IntrinsicRules) {}

  ruleFor(callee: LlvmGlobal): DivergenceRule | OperandDependent {
    let rule = this.known.get(callee);
    if (rule === undefined) this.known.set(callee, (rule = this.classify(callee.name)));
    return rule;
  }

  private classify(name: string): DivergenceRule | OperandDependent {
    if (!name.startsWith('llvm.')) return CALL;
    return (
      BY_OPERANDS.find(([pattern]) => pattern.test(name))?.[1] ?? this.intrinsics.ruleFor(name)
    );
  }
}
