const BLOCK_ATTRIBUTES = String.raw` \((?:align |call-frame-size |[a-z-]+-(?:taken|target)\b).*\)`;
const ODD_BLOCK_NAME = new RegExp(
  String.raw`^( +bb\.\d+)\.(?![\w.$-]*(?:${BLOCK_ATTRIBUTES})?:$).*?((?:${BLOCK_ATTRIBUTES})?:)$`,
  'gm',
);
const STACK_OBJECT = /^ +- \{ id: (\d+), name: (.+?),\s+type:/gm;

/**
 * Rewrites MIR that llc printed so that llc reads it back. Lines stay where they are, so that
 * llc's messages give the right numbers. Mending twice changes nothing.
 */
export function mendMirForLlc(mir: string): string {
  return mapFunctions(dropUnreadableNames(mir), (text) =>
    widenImplicitVcc(dropRelaxations(dropScavengingSlot(text))),
  );
}

/** The printer copies the IR's names of blocks and stack objects without the quotes they need. */
export function dropUnreadableNames(mir: string): string {
  return mapFunctions(mir, (document) => {
    let text = document.replace(ODD_BLOCK_NAME, '$1$2');
    for (const [, id, spelled] of document.matchAll(STACK_OBJECT)) {
      const name = /^['"]/.test(spelled) ? spelled.slice(1, -1).replaceAll("''", "'") : spelled;
      if (/[^\w.$-]/.test(name)) text = text.replaceAll(`%stack.${id}.${name}`, `%stack.${id}`);
    }
    return text;
  });
}

/**
 * MIR does not record that a callable function realigns its stack, so llc would leave the padding
 * out of its callers' scratch size. Apply this once, just before code is emitted.
 */
export function countRealignedStacks(mir: string): string {
  return mapFunctions(mir, (text) => {
    if (!/\$sgpr33 = frame-setup S_AND_B32 /.test(text)) return text;
    const padding = Number(/^ +maxAlignment: +(\d+)/m.exec(text)?.[1] ?? 0);
    return text.replace(/(?<=^ +stackSize: +)\d+/m, (size) => String(Number(size) + padding));
  });
}

export function mapFunctions(mir: string, change: (document: string) => string): string {
  return mir
    .split(/^(?=---)/m)
    .map((document) => (/^body:/m.test(document) ? change(document) : document))
    .join('');
}

/** The parser looks the slot up before it has read the stack objects. */
function dropScavengingSlot(document: string): string {
  return document.replace(/^ +scavengeFI:.*$/m, '');
}

/** The parser knows no `mmra`. A fence without one is only stronger. */
function dropRelaxations(document: string): string {
  return document.replace(/,? mmra !\d+/g, '');
}

/** In wave32 the printer writes `$vcc_lo` where the parser wants the opcode's own `$vcc`. */
function widenImplicitVcc(document: string): string {
  return document.replace(/^.*\$vcc_lo\b.*$/gm, (line) =>
    /\b(?:BUNDLE|INLINEASM)\b/.test(line)
      ? line
      : line.replace(/(\bimplicit(?:-def)? (?:[a-z-]+ )*\$vcc)_lo\b/g, '$1'),
  );
}
