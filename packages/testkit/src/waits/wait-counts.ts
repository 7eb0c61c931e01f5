import { limitOf, type Chip, type Counter } from './chip.js';

/** The counts that one instruction waits for. Counters that it does not wait on are absent. */
export type Counts = ReadonlyMap<Counter, number>;

/** A counter's bits in an immediate, low part first, each as position and width. */
type Layout = readonly (readonly [Counter, ...(readonly [number, number])[]])[];

const LEGACY_NAMES: Readonly<Record<string, Counter>> = { vm: 'load', lgkm: 'ds', vs: 'store' };
const ALL: readonly Counter[] = ['load', 'store', 'sample', 'bvh', 'ds', 'km', 'exp', 'x'];
const WAIT =
  /^s_wait(?:cnt|(?:cnt)?_(vm|vs|lgkm|load|store|sample|bvh|ds|km|exp|x)cnt(_dscnt)?)(?:_soft)?$/;

export function isWait(opcode: string): boolean {
  return WAIT.test(opcode);
}

/** What an instruction waits for, given its opcode in lower case and the text of its operands. */
export function countsOf(opcode: string, operands: string, chip: Chip): Counts {
  const all = fieldsOf(opcode, operands, chip);
  return new Map(all.filter(([counter, count]) => count < limitOf(counter, chip)));
}

/** The operands of a wait for `counts`, spelled like the `operands` that it has now. */
export function spellCounts(opcode: string, operands: string, counts: Counts, chip: Chip): string {
  if (operands.includes('(')) {
    const names: Partial<Record<Counter, string>> = { load: 'vm', ds: 'lgkm' };
    const parts = [...counts].map(([counter, n]) => `${names[counter] ?? counter}cnt(${n})`);
    return parts.join(' ');
  }
  let bits = 0;
  for (const [counter, ...parts] of layoutOf(opcode, chip)) {
    let count = counts.get(counter) ?? limitOf(counter, chip);
    for (const [position, width] of parts) {
      bits |= (count % 2 ** width) << position;
      count >>= width;
    }
  }
  return operands.replace(/\w+$/, String(bits));
}

function fieldsOf(opcode: string, operands: string, chip: Chip): [Counter, number][] {
  if (opcode === 's_wait_idle') return ALL.map((counter) => [counter, 0]);
  if (/^v_interp_.*inreg|^v_interp_p(10|2)_/.test(opcode) && chip.generation >= 11) {
    // In MIR the count is the last operand; assembly leaves a count of 0 out.
    const pattern = operands.includes('$') ? /(\d+)$/ : /wait_exp:(\d+)/;
    return [['exp', Number(pattern.exec(operands)?.[1] ?? 0)]];
  }
  if (!isWait(opcode)) return [];
  if (operands.includes('(')) {
    const named = [...operands.matchAll(/(vm|lgkm|exp)cnt\((\d+)\)/g)];
    return named.map(([, name, count]) => [counterNamed(name), Number(count)]);
  }
  // A count that a register adds to is unknown.
  if (operands.includes(',') && !operands.includes('null')) return [];
  const bits = Number(/\w+$/.exec(operands)?.[0]);
  if (Number.isNaN(bits)) throw new Error(`can't read the count of '${opcode} ${operands}'`);
  return layoutOf(opcode, chip).map(([counter, ...parts]) => [
    counter,
    parts.reduceRight((high, [at, width]) => (high << width) | ((bits >> at) % 2 ** width), 0),
  ]);
}

function counterNamed(name: string): Counter {
  return LEGACY_NAMES[name] ?? name;
}

// prettier-ignore
function layoutOf(opcode: string, { generation }: Chip): Layout {
  const [, name = '', withDs = ''] = WAIT.exec(opcode) ?? [];
  if (withDs !== '') return [[counterNamed(name), [8, 6]], ['ds', [0, 6]]];
  if (name !== '') return [[counterNamed(name), [0, 16]]];
  if (generation >= 11) return [['load', [10, 6]], ['exp', [0, 3]], ['ds', [4, 6]]];
  return [
    generation >= 9 ? ['load', [0, 4], [14, 2]] : ['load', [0, 4]],
    ['exp', [4, 3]],
    ['ds', [8, generation >= 10 ? 6 : 4]],
  ];
}
