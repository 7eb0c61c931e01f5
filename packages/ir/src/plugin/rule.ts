/** What a user may set a rule to. */
export type RuleLevel = 'off' | 'warning' | 'error';

/** Two small programs that differ in the fault alone. */
export interface RuleExample {
  /** As in a file's name: `.s`, `.ll`, `.mir`. */
  readonly extension: string;
  /** As for `--mcpu`. */
  readonly cpu?: string;
  readonly faulty: string;
  readonly mended: string;
}

/** One kind of diagnostic. `gpuc rules`, the manual and SARIF's descriptions are made from these. */
export interface Rule {
  /** The `rule` of its diagnostics. */
  readonly name: string;
  /** Its level unless the user sets one. A `note` is a remark, which `--remarks` shows. */
  readonly level: RuleLevel | 'note';
  /** One sentence that says what is wrong, without a full stop. */
  readonly summary: string;
  /** Why it matters and what to do, in Markdown. */
  readonly help: string;
  readonly example?: RuleExample;
  /** The pipeline that mends its findings. That pass must leave alone whatever `isSilenced`. */
  readonly mendedBy?: string;
  /** Set if it says that code could not be analysed, which gives exit status 3. */
  readonly incomplete?: true;
  /** Set if it always stops the work on a file, so that it has no other level. */
  readonly fatal?: true;
}
