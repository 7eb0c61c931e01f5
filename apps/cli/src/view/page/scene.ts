import type { BlockListing, Finding, FunctionView, Key, Listing, Note, ViewData } from '../data.js';

export interface Row {
  readonly key: Key;
  readonly sourceLine: number;
  readonly text: string;
  readonly change: 'kept' | 'added' | 'removed';
  /** The index of the block that shows it. */
  readonly block: number;
}

/** One function at one stage, indexed for display. */
export class Scene {
  readonly blocks: readonly BlockListing[];
  readonly drawing: string | undefined;
  /** For each block, its instructions, with those that this stage removed in their old places. */
  readonly rows: readonly (readonly Row[])[];
  readonly findings: readonly Finding[];
  /** The findings about code that a later pass, up to this stage, has edited. */
  readonly earlierFindings: ReadonlySet<Finding>;
  private readonly rowByKey = new Map<Key, Row>();
  private readonly notesByKey = new Map<Key, Note[]>();
  private readonly findingsByKey = new Map<Key, Finding[]>();

  constructor(data: ViewData, func: FunctionView, stage: number) {
    const listing = func.listings[func.listingAt[stage]] as Listing | undefined;
    const before = data.stages[stage].edited ? func.listings[func.listingAt[stage - 1]] : listing;
    this.blocks = listing?.blocks ?? [];
    this.drawing = data.drawings[listing?.drawing ?? -1];
    this.rows = listing && before ? compare(before, listing) : [];
    this.findings = [...func.findings, ...data.findings];
    this.earlierFindings = new Set(
      func.findings.filter((finding) => func.listingAt[finding.stage] < func.listingAt[stage]),
    );
    for (const row of this.rows.flat()) this.rowByKey.set(row.key, row);
    for (const note of func.notes) if (note.stage <= stage) addTo(this.notesByKey, note.at, note);
    for (const finding of func.findings) addTo(this.findingsByKey, finding.at ?? -1, finding);
  }

  row(key: Key | undefined): Row | undefined {
    return this.rowByKey.get(key ?? -1);
  }

  notesAt(key: Key): readonly Note[] {
    return this.notesByKey.get(key) ?? [];
  }

  findingsAt(key: Key): readonly Finding[] {
    return this.findingsByKey.get(key) ?? [];
  }

  /** The classes that colour an instruction or a block. */
  marksAt(key: Key): string[] {
    const tags = this.notesAt(key).map(({ tag }) => `tag-${tag.replace(/[^\w-]/g, '-')}`);
    const severities = this.findingsAt(key)
      .filter((finding) => !this.earlierFindings.has(finding))
      .map(({ severity }) => `finding-${severity}`);
    return [...(tags.length > 0 ? ['noted'] : []), ...tags, ...severities];
  }
}

function addTo<Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list === undefined) lists.set(key, [item]);
  else list.push(item);
}

function compare(before: Listing, after: Listing): Row[][] {
  const textsOf = ({ blocks }: Listing): Map<Key, string> =>
    new Map(blocks.flatMap(({ lines }) => lines.map(([key, , text]) => [key, text] as const)));
  const [oldTexts, newTexts] = [textsOf(before), textsOf(after)];
  const shownBlocks = new Set(after.blocks.map(({ key }) => key));

  // A line that is gone follows the nearest line or block before it that is still there.
  const goneAfter = new Map<Key, Omit<Row, 'block'>[]>();
  let anchor = after.blocks.at(0)?.key ?? -1;
  for (const block of before.blocks) {
    if (shownBlocks.has(block.key)) anchor = block.key;
    for (const [key, sourceLine, text] of block.lines) {
      if (newTexts.has(key)) anchor = key;
      else addTo(goneAfter, anchor, { key, sourceLine, text, change: 'removed' });
    }
  }

  return after.blocks.map(({ key: blockKey, lines }, block) => {
    const gone = (key: Key): Row[] => (goneAfter.get(key) ?? []).map((row) => ({ ...row, block }));
    const shown = lines.flatMap(([key, sourceLine, text]): Row[] => {
      const old = oldTexts.get(key);
      const row: Row = { key, sourceLine, text, block, change: old === text ? 'kept' : 'added' };
      const replaced: Row[] = old && old !== text ? [{ ...row, text: old, change: 'removed' }] : [];
      return [...replaced, row, ...gone(key)];
    });
    return [...gone(blockKey), ...shown];
  });
}
