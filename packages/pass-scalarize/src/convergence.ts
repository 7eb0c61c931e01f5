import type { LlvmFunction } from '@gpuc/ir';

/**
 * An argument is uniform only while each call stays where it is: merged with another, or moved out
 * of a loop, it gets other lanes. So `convergent` goes on the functions that now rely on that, and on
 * those of `trusting`, whose own arguments they may get, that call them.
 */
export function keepCallsConvergent(
  relying: readonly LlvmFunction[],
  trusting: readonly LlvmFunction[],
): void {
  if (relying.length === 0) return;
  const callers = new Map(trusting.map((func) => [func.name, new Set<LlvmFunction>()]));
  for (const func of trusting) {
    for (const { calleeName = '' } of func.listing.instructions) callers.get(calleeName)?.add(func);
  }
  const marked = new Set(relying);
  // A set's iterator also visits what is added on the way.
  for (const func of marked) {
    if (!func.attributes.has('convergent')) func.module.addAttribute(func, 'convergent');
    for (const caller of callers.get(func.name) ?? []) marked.add(caller);
  }
}
