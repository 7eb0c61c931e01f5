import type { Form } from '../table/index.js';
import { unusedBits } from '../table/overlay.js';
import type { UnpackedTable } from '../table/unpack.js';
import { countBits, type Words } from './bits.js';

/** These bits of the first word tell the encodings apart. */
const PREFIX_SHIFT = 23;
/** Where an encoding has more forms than this, the upper half of the word holds their opcode. */
const [FEW_FORMS, HALF_SHIFT] = [16, 16];

class Candidate {
  readonly firstMask: number;
  readonly firstMatch: number;
  private unpacked: Form | undefined = undefined;

  constructor(
    private readonly table: UnpackedTable,
    private readonly mnemonic: string,
    private readonly place: number,
    readonly mask: readonly number[],
    private readonly row: readonly number[],
  ) {
    this.firstMask = mask[0] | 0;
    this.firstMatch = row[1] & mask[0];
  }

  get form(): Form {
    return (this.unpacked ??= this.table.formsOf(this.mnemonic)[this.place]);
  }

  matchesRest(words: Words, at: number, end: number): boolean {
    const { mask, row } = this;
    if (at + mask.length > end) return false;
    for (let word = 1; word < mask.length; word++) {
      if (((words[at + word] ^ row[word + 1]) & mask[word]) !== 0) return false;
    }
    return true;
  }
}

/** Finds the forms whose fixed bits some words have, without unpacking the others. */
export class FormIndex {
  private readonly all: Candidate[] = [];
  private readonly byPrefix = new Array<Candidate[] | undefined>(2 ** (32 - PREFIX_SHIFT));
  private readonly byHalf = new Map<number, Candidate[]>();

  constructor(table: UnpackedTable, waveSize: number) {
    const rows = table.stored.whole('rows');
    for (const mnemonic in rows) {
      const unused = unusedBits(mnemonic);
      rows[mnemonic].forEach((row, place) => {
        const shape = table.stored.item('shapes', row[0]);
        if ((shape.waveSize ?? waveSize) !== waveSize) return;
        const mask =
          unused.length === 0 ? shape.mask : shape.mask.map((bits, at) => bits & ~unused[at]);
        this.all.push(new Candidate(table, mnemonic, place, mask, row));
      });
    }
  }

  /** Those with the most fixed bits come first: a form may be a special case of another. */
  matching(words: Words, at: number, end: number): Form[] {
    const first = words[at];
    const candidates = this.candidatesFor(first);
    const forms: Form[] = [];
    for (let next = 0; next < candidates.length; next++) {
      const candidate = candidates[next];
      if ((first & candidate.firstMask) !== candidate.firstMatch) continue;
      if (candidate.matchesRest(words, at, end)) forms.push(candidate.form);
    }
    return forms.length > 1 ? forms.sort((a, b) => fixedBits(b) - fixedBits(a)) : forms;
  }

  private candidatesFor(word: number): Candidate[] {
    const some = (this.byPrefix[word >>> PREFIX_SHIFT] ??= fitting(this.all, word, PREFIX_SHIFT));
    if (some.length <= FEW_FORMS) return some;
    let few = this.byHalf.get(word >>> HALF_SHIFT);
    if (few === undefined)
      this.byHalf.set(word >>> HALF_SHIFT, (few = fitting(some, word, HALF_SHIFT)));
    return few;
  }
}

/** Those that agree with the word in its bits from `shift` up. */
function fitting(candidates: readonly Candidate[], word: number, shift: number): Candidate[] {
  return candidates.filter(
    ({ firstMask, firstMatch }) => ((word & firstMask) ^ firstMatch) >>> shift === 0,
  );
}

function fixedBits({ mask }: Form): number {
  return mask.reduce((sum, word) => sum + countBits(word), 0);
}
