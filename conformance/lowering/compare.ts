// How gpuc's assembly differs from that of llc alone. It shares no code with gpuc's own guards.

const INSTRUCTION = /^\t([a-z]\w+)(?!\w* =)/gm;
/** What depends on the order of the other instructions. */
const SPACING = /^s_(?:wait|nop|delay_alu|clause|set_vgpr_msb|inst_prefetch|set_inst_prefetch)/;
const COUNTED =
  /[sva]gpr|accum_offset|vcc|inst_pref|rsrc[13]|private_seg|scratch_(?:en|mem)|stack_(?:frame_)?size|\.long/i;

const withoutComments = (assembly) => assembly.replace(/[ \t]*;.*/g, '').replace(/\n+/g, '\n');
const opcodesOf = (code) =>
  [...code.matchAll(INSTRUCTION)].map(([, opcode]) => opcode.replace(/_e(?:32|64)$/, ''));
const sorted = (list) => [...list].sort().join('\n');

/** Each function's VGPRs and bytes of stack, its callees' left out. */
export function resourcesOf(assembly) {
  const symbols = (name) =>
    new Map(
      [...assembly.matchAll(new RegExp(`^\\t\\.set (.+)\\.${name}, (?:max\\()?(\\d+)`, 'gm'))].map(
        ([, owner, value]) => [owner, Number(value)],
      ),
    );
  const [vgprs, agprs] = [symbols('num_vgpr'), symbols('num_agpr')];
  for (const [owner, count] of agprs) vgprs.set(owner, (vgprs.get(owner) ?? 0) + count);
  return { vgprs, stack: symbols('private_seg_size') };
}

const MEMORY = /^(?:ds|global|flat|scratch|t?buffer|image|s_load|s_buffer)_/;

/** A module's totals. Its VGPRs are those of each function, added up. */
export function measuresOf(assembly) {
  const opcodes = opcodesOf(withoutComments(assembly));
  return {
    instructions: opcodes.length,
    VGPRs: [...resourcesOf(assembly).vgprs.values()].reduce((sum, count) => sum + count, 0),
    'memory instructions': opcodes.filter((opcode) => MEMORY.test(opcode)).length,
  };
}

/** The kinds of difference; none if the two are the same but for comments. */
export function differencesBetween(ours, theirs) {
  const [code, wanted] = [withoutComments(ours), withoutComments(theirs)];
  if (code === wanted) return [];
  const both = (describe) => describe(code) === describe(wanted);
  const instructions = (text) => (text.match(/^\t[a-z].*/gm) ?? []).join('\n');
  const directives = (text) => text.match(/^\s*(?:- )?['.a-z]\S*:? +\S.*|^\t+\..*/gm) ?? [];
  const kinds = [];
  if (both(instructions)) kinds.push('directives only');
  else if (both((text) => sorted(opcodesOf(text).filter((opcode) => !SPACING.test(opcode))))) {
    kinds.push('order, registers or waits');
  } else kinds.push('other instructions');
  const settings = (text) =>
    directives(text).filter(
      (line) => !/^\t(?:[a-z]|\.p2align\t|\.loc\t)/.test(line) && !COUNTED.test(line),
    );
  if (!both((text) => sorted(settings(text)))) kinds.push('settings');
  const [have, want] = [resourcesOf(code), resourcesOf(wanted)];
  for (const [key, label] of [
    ['vgprs', 'VGPRs'],
    ['stack', 'stack'],
  ]) {
    const changes = [...have[key]].map(([owner, value]) => value - want[key].get(owner));
    if (changes.some((change) => change > 0)) kinds.push(`more ${label}`);
    else if (changes.some((change) => change < 0)) kinds.push(`less ${label}`);
  }
  return kinds;
}
