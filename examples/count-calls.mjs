// Counts the calls of each function of LLVM IR, in a global of its own.
import { API_VERSION, definePass } from '@gpuc/ir';

const COUNT = `define internal void @count.call(ptr addrspace(1) %counter) {
  atomicrmw add ptr addrspace(1) %counter, i64 1 monotonic
  ret void
}`;

const countCalls = definePass({
  name: 'count-calls',
  summary: 'Counts the calls of each function',
  levels: ['llvm'],
  run(func) {
    const { module } = func;
    const counter = module.define(`@calls.${func.global.index} = addrspace(1) global i64 0`);
    const count = module.define(COUNT);
    module.addAttribute(count, 'alwaysinline');
    module.removeAttribute(func, 'memory');
    module.addNamedMetadata('counters', module.addMetadata(`!{ptr addrspace(1) ${counter.ref}}`));
    func.insertBefore(
      func.blocks[0].last,
      `call void ${count.ref}(ptr addrspace(1) ${counter.ref})`,
    );
  },
});

export default { apiVersion: API_VERSION, passes: [countCalls] };
