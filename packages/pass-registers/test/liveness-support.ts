import { definePass, instructionsCapability, registerRange, runPipeline } from '@gpuc/ir';
import { hasRegister, liveness, reachingDefinitions } from '@gpuc/ir/machine';
import amdgpu from '@gpuc/target-amdgpu';
import { haveSameEffects, runMachineWaves } from '@gpuc/testkit';

/** Calls `visit(instruction, context, numberOf)` on each instruction; `numberOf` maps names to registers. */
export async function visitCode(name, content, cpu, visit) {
  const pass = definePass({
    name: 'visit',
    summary: '',
    levels: ['machine'],
    analyses: [liveness, reachingDefinitions],
    run(func, context) {
      const { registerLimit, registerName } = context.capability(instructionsCapability);
      const numbers = Array.from({ length: registerLimit }, (_, register) => register);
      const numberOf = new Map(numbers.map((n) => [registerName(registerRange(n, 1)), n]));
      for (const { instructions } of func.blocks)
        for (const instruction of instructions) visit(instruction, context, numberOf);
    },
  });
  const plugins = [amdgpu, { apiVersion: 1, passes: [pass] }];
  const request = { plugins, input: { name, content }, passes: 'visit', target: { cpu } };
  const { status, diagnostics, cause } = await runPipeline({ ...request, emit: 'none' });
  if (status === 2) throw cause ?? new Error(diagnostics.at(-1).message);
}

/** By line: those of the registers that are dead ahead of it. */
export async function deadRegisters(name, content, cpu, names) {
  const dead = new Map();
  await visitCode(name, content, cpu, (instruction, context, numberOf) => {
    const live = context.analysis(liveness).before(instruction);
    const own = names.filter((each) => !hasRegister(live, numberOf.get(each)));
    dead.set(instruction.location.line, own);
  });
  return dead;
}

export function registerNames(vgprs, sgprs, agprs = 0) {
  const file = (prefix, length) => Array.from({ length }, (_, at) => prefix + at);
  return [...file('v', vgprs), ...file('s', sgprs), ...file('a', agprs), 'vcc_lo', 'vcc_hi', 'scc'];
}

/** The functions that do something else once their dead registers are overwritten. */
export function changedBySpoiling(text, dead, options) {
  const plain = runMachineWaves(text, options);
  return runMachineWaves(text, { ...options, deadAt: (line) => dead.get(line) ?? [] })
    .filter((run, at) => !haveSameEffects(run, plain[at]))
    .map((run) => run.function);
}
