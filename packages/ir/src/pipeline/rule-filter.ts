import type { Diagnostic } from '../diagnostic.js';
import type { Pass } from '../plugin/pass.js';
import type { RuleLevel } from '../plugin/rule.js';
import type { Location, Position } from '../source/source-file.js';
import type { PipelineRequest } from './request.js';
import { positionsOf, suppressionsAt, type Suppression } from './suppression.js';

/** Applies the user's levels and `gpuc-ignore` comments to one run. */
export class RuleFilter {
  private readonly levels: Map<string, RuleLevel>;
  private readonly only: ReadonlySet<string> | undefined;
  /** Set once gpuc compiles the input. A project's levels must not leave a compiler's step undone. */
  isLowering = false;
  private readonly used = new Set<string>();

  constructor({ rules = {}, mendOnly }: Pick<PipelineRequest, 'rules' | 'mendOnly'>) {
    this.levels = new Map(Object.entries(rules));
    if (mendOnly === undefined) return;
    const { rule, location, repeats = [] } = mendOnly;
    this.levels.set(rule, 'error');
    this.only = new Set([location ?? [], repeats].flat().map((at) => keyOf(rule, positionsOf(at))));
  }

  /** The user's level for a rule, else the one that the pass declares. */
  levelOf(rule: string, pass?: Pass): RuleLevel | undefined {
    const level = this.levels.get(rule) ?? pass?.rules?.find(({ name }) => name === rule)?.level;
    return level === 'note' ? undefined : level;
  }

  /** Whether a pass that mends is to leave a finding alone. */
  isSilenced(rule: string, location: Location | undefined, pass: Pass): boolean {
    if (this.isLowering && this.levels.get(rule) === 'off') return false;
    if (this.only === undefined) return this.isUnwanted(rule, location, pass);
    return location === undefined || !this.only.has(keyOf(rule, positionsOf(location)));
  }

  /** Whether the rule is off, or a comment suppresses it there. */
  isUnwanted(rule: string, location: Location | undefined, pass?: Pass): boolean {
    if (this.levelOf(rule, pass) === 'off') return true;
    const comments = suppressionsAt(location).filter((comment) => comment.rule === rule);
    for (const { position } of comments) this.used.add(keyOf(rule, [position]));
    return comments.length > 0;
  }

  /** Whether the comment has silenced anything so far. */
  isUsed({ rule, position }: Suppression): boolean {
    return this.used.has(keyOf(rule, [position]));
  }

  /** The diagnostic at the level that the user has set; undefined if its rule is off. */
  atLevel(diagnostic: Diagnostic): Diagnostic | undefined {
    const level = this.levels.get(diagnostic.rule);
    if (level === 'off') return undefined;
    const keeps = level === undefined || diagnostic.severity === 'note';
    return keeps ? diagnostic : { ...diagnostic, severity: level };
  }
}

function keyOf(rule: string, positions: readonly Position[]): string {
  return `${rule} ${positions.map(({ file, line }) => `${file}:${line}`).join()}`;
}
