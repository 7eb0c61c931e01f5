import { capArgumentAlignment, renumberScavengingSlot } from './frames.js';
import { fromYaml, mapFunctions } from './mir-text.js';
import { raiseSgprLimits } from './sgpr-limits.js';

const BLOCK_ATTRIBUTES = String.raw` \((?:align |call-frame-size |[a-z-]+-(?:taken|target)\b).*\)`;
const ODD_BLOCK_NAME = new RegExp(
  String.raw`^( +bb\.\d+)\.(?![\w.$-]*(?:${BLOCK_ATTRIBUTES})?:$).*?((?:${BLOCK_ATTRIBUTES})?:)$`,
  'gm',
);
const STACK_OBJECT = /^ +- \{ id: (\d+), name: (.+?),\s+type:/gm;

const MENDS = [
  withoutUnreadableNames,
  capArgumentAlignment,
  renumberScavengingSlot,
  dropRelaxations,
  widenImplicitVcc,
  pinWholeWaveRegisters,
];

/**
 * Rewrites MIR that llc printed so that llc reads it back. Lines stay where they are, so that
 * llc's messages give the right numbers. Mending twice changes nothing.
 */
export function mendMirForLlc(mir: string): string {
  const mended = mapFunctions(mir, (document) =>
    MENDS.reduce((text, mend) => mend(text), document),
  );
  return raiseSgprLimits(mended);
}

export function dropUnreadableNames(mir: string): string {
  return mapFunctions(mir, withoutUnreadableNames);
}

/** The printer copies the IR's names of blocks and stack objects without the quotes they need. */
function withoutUnreadableNames(document: string): string {
  let text = document.replace(ODD_BLOCK_NAME, '$1$2');
  const objects = document.includes(', name: ') ? document.matchAll(STACK_OBJECT) : [];
  for (const [, id, spelled] of objects) {
    const name = fromYaml(spelled);
    if (/[^\w.$-]/.test(name)) text = text.replaceAll(`%stack.${id}.${name}`, `%stack.${id}`);
  }
  return text;
}

/** A whole-wave function reserves its VGPRs after allocation, and a reserved one can't be renamed. */
function pinWholeWaveRegisters(document: string): string {
  if (!/^ +isWholeWaveFunction: +true/m.test(document)) return document;
  return document.replace(/\brenamable (?=\$[va]gpr)/g, '');
}

/** The parser knows no `mmra`. A fence without one is only stronger. */
function dropRelaxations(document: string): string {
  if (!document.includes('mmra !')) return document;
  return document.replace(/,? mmra !\d+/g, '');
}

/** In wave32 the printer writes `$vcc_lo` where the parser wants the opcode's own `$vcc`. */
function widenImplicitVcc(document: string): string {
  if (!document.includes('$vcc_lo')) return document;
  return document.replace(/^.*\$vcc_lo\b.*$/gm, (line) =>
    /\b(?:BUNDLE|INLINEASM)\b/.test(line)
      ? line
      : line.replace(/(\bimplicit(?:-def)? (?:[a-z-]+ )*\$vcc)_lo\b/g, '$1'),
  );
}
