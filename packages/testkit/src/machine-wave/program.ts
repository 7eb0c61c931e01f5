/** The names of an operand's 32-bit registers, such as `s4` and `vcc_lo`, or its value. */
export type Operand = readonly string[] | number;

export interface Operation {
  /** In lower case, without a suffix for its encoding. */
  readonly name: string;
  readonly results: readonly Operand[];
  readonly inputs: readonly Operand[];
  /** Its modifiers, which make otherwise equal operations differ. */
  readonly modifiers: string;
}

export interface Statement {
  readonly line: number;
  /** Two for a dual instruction. */
  readonly operations: readonly Operation[];
  /** The label that it branches to. */
  readonly target: string | undefined;
}

export interface MachineFunction {
  readonly name: string;
  readonly statements: Statement[];
  /** The index of the statement at each label. */
  readonly labels: Map<string, number>;
}

export function hashText(text: string): number {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = mix(hash, text.charCodeAt(at));
  return hash;
}

export function mix(hash: number, value: number): number {
  const bits = Math.imul((hash ^ value) + 0x7f4a7c15, 0x2c1b3c6d) + Math.imul(hash, 31);
  return Math.imul(bits ^ (bits >>> 15), 0x297a2d39) ^ (bits >>> 13);
}

export function isVector(operand: Operand): boolean {
  return typeof operand !== 'number' && /^[va]\d/.test(operand[0] ?? '');
}
