import type { Run } from './packed.js';

/** A register's number, or a decimal value; not the digit in a name such as `offset0`. */
const NUMBER = /(?<=^[vsa]|ttmp|[[:]|^)-?\d+(?![\dx])/g;

/** `v[4:5]` advanced by 2 is `v[6:7]`. */
export function advanced(text: string, distance: number): string {
  return text.replace(NUMBER, (number) => `${Number(number) + distance}`);
}

export function expandRuns(runs: readonly Run[]): (string | undefined)[] {
  const texts: (string | undefined)[] = [];
  for (const run of runs) {
    const [first, count, step] = typeof run === 'object' && run !== null ? run : [run, 1, 0];
    for (let at = 0; at < count; at++) {
      texts.push(first === null ? undefined : step === 0 ? first : advanced(first, step * at));
    }
  }
  return texts;
}
