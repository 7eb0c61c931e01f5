/**
 * Holds a kernel's code to its descriptor.
 *
 *     v_mov_b32 v40, v2      ; error: v40 is out of range: the descriptor gives 16 VGPRs
 *
 * Code without a descriptor promises nothing, and is passed over.
 */
import { definePass, instructionsCapability, kernelsCapability } from '@gpuc/ir';
import { findCycles, reversePostorder } from '@gpuc/ir';
import { accessFindings } from './accesses.js';
import { budgetFindings } from './budgets.js';
import { rules } from './declared-rules.js';
import { fold, type Finding } from './findings.js';
import type { Kernel } from './kernel.js';
import { unwrittenFindings } from './unwritten.js';

export const checkKernel = definePass({
  name: 'check-kernel',
  summary: 'Holds a kernel to its descriptor, and finds registers that are never written',
  levels: ['machine'],
  check: true,
  rules,

  run(func, context) {
    const facts = context.optionalCapability(kernelsCapability);
    const declaration = facts?.declarationOf(func);
    if (facts === undefined || declaration === undefined) return;
    const kernel: Kernel = {
      func,
      declaration,
      facts,
      instructions: context.capability(instructionsCapability),
      blocks: Array.from(reversePostorder(func.graph), (index) => func.blocks[index]),
      cycles: findCycles(func.graph, func.blocks.keys()),
    };
    context.count('kernels');
    const findings = [
      ...metadataFindings(kernel),
      ...budgetFindings(kernel),
      ...accessFindings(kernel),
      ...unwrittenFindings(kernel),
    ];
    for (const diagnostic of fold(findings, context)) {
      context.report(diagnostic);
      if (!context.isSilenced?.(diagnostic.rule, diagnostic.location))
        context.count(diagnostic.severity === 'error' ? 'errors' : 'warnings');
    }
  },

  summarize({ kernels = 0, errors = 0, warnings = 0 }) {
    return `${plural(errors, 'error')}, ${plural(warnings, 'warning')} in ${plural(kernels, 'kernel')}`;
  },
});

function metadataFindings({ func, declaration }: Kernel): Finding[] {
  return declaration.mismatches.map((message) => ({
    severity: 'warning',
    rule: 'metadata-mismatch',
    message,
    at: func,
    cause: message,
  }));
}

function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
