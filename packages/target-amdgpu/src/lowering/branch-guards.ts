// No flag stops llc from removing a branch over code that no lane runs, but it never removes one
// over inline assembly. So each skipped block gets some, for as long as that pass takes.
import { mapFunctions } from './mir-text.js';

const GUARD = 'INLINEASM &"; gpuc keeps the branch", 1';
const BLOCK_HEAD = /^( +)bb\.(\d+)\b.*:\r?\n(?:\s*(?:successors:|liveins:|;).*\r?\n)*/gm;

export function addBranchGuards(mir: string): string {
  return mapFunctions(mir, guardFunction);
}

export function removeBranchGuards(mir: string): string {
  return mir.replace(new RegExp(`^ +${GUARD}.*\\n`, 'gm'), '');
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
