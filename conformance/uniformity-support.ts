import { run } from '../packages/pass-uniformity/test/support.js';
import { runTool } from '../test/support/llvm.js';

const TRIPLE = 'amdgcn--';

export async function ourPrint(name, text, cpu?) {
  const { passes } = await run('print<uniformity>', name, text, {
    target: { triple: TRIPLE, cpu },
  });
  return passes[0].printed;
}

export function llvmPrint(name, text, flags = []) {
  const [program, ...job] = name.endsWith('.mir')
    ? ['llc-22', '-x=mir', '-run-pass=print-machine-uniformity', '-o=/dev/null']
    : ['opt-22', '-passes=print<uniformity>', '-disable-output'];
  const { stderr } = runTool(program, [...job, `-mtriple=${TRIPLE}`, ...flags], text);
  // llc lists physical registers too, with no verdict, and with no line end if written twice.
  return stderr.replace(/ {13}\$[a-z_0-9]+(: .*\n)?/g, '');
}

export function byFunction(printed) {
  const parts = printed.split(/^(?:Machine)?UniformityInfo for function(?:: +@| ')(.*?)(?:':)?$/m);
  const names = parts.filter((_, at) => at % 2 === 1);
  return new Map(names.map((name, at) => [name, parts[2 * at + 2]]));
}

/**
 * The divergent arguments, values and branches of one function's print. They are keyed by place,
 * since LLVM renumbers MIR's blocks and registers; the values are their names in that print.
 */
function divergentIn(printed) {
  const found = new Map();
  const [head, ...blocks] = printed.split(/^BLOCK /m);
  for (const [, name] of head.matchAll(/^ {2}DIVERGENT: .* (%\S+)$/gm)) found.set(name, name);
  blocks.forEach((block, index) => {
    const [definitions, terminators] = block.split('TERMINATORS\n');
    const [name, , ...lines] = definitions.split('\n');
    lines
      .filter((line) => /^.{13}( {2}[%a-z]|%)/.test(line) && !/^ +to label/.test(line))
      .forEach((line, at) => {
        const word = /^ {2}DIVERGENT: +([^\s:]+)/.exec(line)?.[1];
        if (word !== undefined) found.set(`${index}.${at}`, word);
      });
    if (terminators.startsWith('  DIVERGENT')) found.set(`${index}`, `branch:${name}`);
  });
  return found;
}

/** For each function in which the verdicts differ, what only one of the two calls divergent. */
export function compareVerdicts(ours, theirs) {
  const llvm = byFunction(theirs);
  const gpuc = byFunction(ours);
  if (gpuc.size === 0) throw new Error('gpuc printed no function');
  const only = (a, b) => [...a].filter(([key]) => !b.has(key)).map(([, name]) => name);
  const differences = {};
  for (const name of new Set([...gpuc.keys(), ...llvm.keys()])) {
    const [a, b] = [divergentIn(gpuc.get(name)), divergentIn(llvm.get(name))];
    const difference = { onlyGpuc: only(a, b), onlyLlvm: only(b, a) };
    if (difference.onlyGpuc.length + difference.onlyLlvm.length > 0) differences[name] = difference;
  }
  return differences;
}

/** Leaves out what LLVM renumbers, and sorts the lists that it prints in the order of a hash table. */
export function comparableText(printed) {
  return [...byFunction(printed)].flatMap(([name, text]) => {
    const [head, ...blocks] = text.replace(/([!#])\d+/g, '$1').split(/^(?=BLOCK )/m);
    const entries = head.replace(/\n(?=Used by|Outside cycle)/g, ' ').split('\n');
    return [name, ...entries.sort(), ...blocks];
  });
}
