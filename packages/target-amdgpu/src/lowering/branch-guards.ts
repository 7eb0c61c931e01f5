// No flag stops llc from removing a branch over code that no lane runs, but it never removes one
// over inline assembly. So each skipped block gets some, a comment, until llc next stops.
import { mapFunctions } from './mir-text.js';

const COMMENT = '; gpuc keeps the branch';
const GUARD = `INLINEASM &"${COMMENT}", 1`;
const PRINTED_GUARD = new RegExp(String.raw`^\t;;#ASMSTART\n\t${COMMENT}\n\t;;#ASMEND\n`, 'gm');
const BLOCK_HEAD = /^( +)bb\.(\d+)\b.*:\r?\n(?:\s*(?:successors:|liveins:|;).*\r?\n)*/gm;

export function addBranchGuards(mir: string): string {
  return mapFunctions(mir, guardFunction);
}

export function removeBranchGuards(mir: string): string {
  return mir.replace(new RegExp(`^ +${GUARD}.*\\n`, 'gm'), '');
}

export function withoutPrintedGuards(assembly: string): string {
  return assembly.replace(PRINTED_GUARD, '');
}

function guardFunction(document: string): string {
  const heads = [...document.matchAll(BLOCK_HEAD)];
  const skipped = new Set<string | undefined>();
  heads.forEach((head, index) => {
    const next = heads.at(index + 1);
    const block = document.slice(head.index, next?.index);
    const ending = /^ +S_CBRANCH_EXECZ .*(?:\s+S_BRANCH %bb\.(\d+))?/m.exec(block);
    if (ending !== null) skipped.add(ending.at(1) ?? next?.[2]);
  });
  return document.replace(BLOCK_HEAD, (head: string, indent: string, number: string) =>
    skipped.has(number) ? `${head}${indent}  ${GUARD}\n` : head,
  );
}
