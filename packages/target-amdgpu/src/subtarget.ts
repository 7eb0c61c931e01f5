import type { Module, Subtarget } from '@gpuc/ir';

/** What the providers of capabilities know of the chip and the module. */
export interface AmdgpuSubtarget extends Subtarget {
  readonly module: Module;
}

/** Offers a capability: its name and version, and how to build it for a subtarget. */
export interface Provider {
  readonly capability: { readonly name: string; readonly version: number };
  create(subtarget: AmdgpuSubtarget): unknown;
}
