import type { Root } from './roots.js';

export interface Gains {
  loads: number;
  branches: number;
  /** Accesses that need no waterfall loop any more. */
  resources: number;
}

/** Roots whose values flow together, and so are made scalar or left as one. */
export interface Web extends Gains {
  readonly roots: Root[];
  /** Vector instructions, at most. */
  added: number;
  /** Vector instructions, at least. */
  saved: number;
  /** The scalar registers that its loads and phis fill. */
  registers: number;
  isCrowded: boolean;
  isChosen: boolean;
}

export function gainsOf({ loads, branches, resources }: Gains): string {
  const counted = (count: number, one: string, many: string): string[] =>
    count === 0 ? [] : [`${count} ${count === 1 ? one : many}`];
  return [
    ...counted(loads, 'load', 'loads'),
    ...counted(branches, 'branch', 'branches'),
    ...counted(resources, 'resource', 'resources'),
  ]
    .join(', ')
    .replace(/, (?!.*,)/, ' and ');
}

export const hasGains = ({ loads, branches, resources }: Gains): boolean =>
  loads + branches + resources > 0;

/** A tie goes to a branch, which also saves the masking; a scalar load needs a wait of its own. */
export function isWorthwhile(web: Web): boolean {
  const pays = web.branches > 0 ? web.added <= web.saved : web.added < web.saved;
  return hasGains(web) && pays && !web.isCrowded;
}

export function emptyWeb(): Web {
  const gains = { loads: 0, branches: 0, resources: 0 };
  return {
    ...gains,
    roots: [],
    added: 0,
    saved: 0,
    registers: 0,
    isCrowded: false,
    isChosen: false,
  };
}
