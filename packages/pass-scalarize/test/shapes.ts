/** Small AMDGPU kernels: each way to come by the wave's index, `%w`, with each use of it. */

const SOURCES = {
  quotient: [384, 1, '%w = udiv i32 %x, 192'],
  flat: [
    16,
    16,
    `%y = call i32 @llvm.amdgcn.workitem.id.y()
    %row = shl i32 %y, 4
    %flat = add i32 %row, %x
    %w = lshr i32 %flat, 6`,
  ],
  global: [
    256,
    1,
    `%group = call i32 @llvm.amdgcn.workgroup.id.x()
    %base = shl i32 %group, 8
    %global = add i32 %base, %x
    %w = lshr i32 %global, 6`,
  ],
  row: [192, 4, '%w = call i32 @llvm.amdgcn.workitem.id.y()'],
  shuffle: [256, 1, '%w = call i32 @llvm.amdgcn.ds.bpermute(i32 %n, i32 %x)'],
};

const load = (type, from = 'ptr addrspace(1) %table') => {
  const [pointer] = from.split(' %');
  return `%wide = zext i32 %w to i64
  %p = getelementptr ${type}, ${from}, i64 %wide
  %v = load ${type}, ${pointer} %p`;
};
const store = (value) => `store ${value}, ptr addrspace(1) %own`;
const OWN = '%mine = load float, ptr addrspace(1) %own';
const guarded = (test, body) => `%c = ${test}\nbr i1 %c, label %then, label %end
  then:\n${body}\nbr label %end\nend:`;

const USES = {
  stored: `${load('i32')}\n${store('i32 %v')}`,
  storedWide: `${load('<4 x i32>')}\n${store('<4 x i32> %v')}`,
  scaled: `${load('float')}\n${OWN}\n%r = fmul float %v, %mine\n${store('float %r')}`,
  squared: `${load('float')}\n%r = fmul float %v, %v\n${store('float %r')}`,
  constant: `${load('i32', 'ptr addrspace(4) %constants')}\n%r = add i32 %v, %x\n${store('i32 %r')}`,
  written: `${store('i32 0')}\n${load('i32')}\n%r = add i32 %v, %x\n${store('i32 %r')}`,
  restrict: `${store('i32 0')}\n${load('i32', 'ptr addrspace(1) %fixed')}
    %r = add i32 %v, %x\nstore i32 %r, ptr addrspace(1) %table`,
  narrow: `${load('i8')}\n${store('i8 %v')}`,
  local: `${load('i32', 'ptr addrspace(3) %lds')}\n${store('i32 %v')}`,
  unused: store('i32 %w'),
  branch: guarded('icmp eq i32 %w, %n', store('i32 %x')),
  loadedBranch: `${load('i32')}\n${guarded('icmp sgt i32 %v, 0', store('i32 %x'))}`,
  loop: `br label %loop
    loop:
    %i = phi i32 [ %w, %entry ], [ %next, %loop ]
    %sum = phi i32 [ %x, %entry ], [ %more, %loop ]
    %p = getelementptr i32, ptr addrspace(1) %table, i32 %i
    %v = load i32, ptr addrspace(1) %p
    %more = mul i32 %sum, %v
    %next = add i32 %i, 4
    %c = icmp ult i32 %next, %n
    br i1 %c, label %loop, label %end
    end:\n${store('i32 %more')}`,
  descriptor: `${load('<4 x i32>', 'ptr addrspace(4) %constants')}
    %r = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %v, i32 %x, i32 0, i32 0)
    ${store('i32 %r')}`,
};

const PARAMETERS =
  'ptr addrspace(1) %out, ptr addrspace(1) %table, ptr addrspace(1) noalias readonly %fixed, ptr addrspace(4) %constants, ptr addrspace(3) %lds, i32 %n';
const OWN_ADDRESS = '%own = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %x';

const kernels = Object.entries(SOURCES).flatMap(([from, [x, y, source]]) =>
  Object.entries(USES).map(
    ([
      kind,
      use,
    ]) => `define amdgpu_kernel void @${from}_${kind}(${PARAMETERS}) "uniform-work-group-size"="true" !reqd_work_group_size !{i32 ${x}, i32 ${y}, i32 1} {
entry:
%x = call i32 @llvm.amdgcn.workitem.id.x()
${OWN_ADDRESS}
${source}
${use}
ret void
}`,
  ),
);

const callees = Object.entries(USES).map(
  ([kind, use]) => `define internal void @argument_${kind}(${PARAMETERS}, i32 %w, i32 %x) noinline {
entry:
${OWN_ADDRESS}
${use}
ret void
}
define amdgpu_kernel void @caller_${kind}(${PARAMETERS}, i32 %w) {
%x = call i32 @llvm.amdgcn.workitem.id.x()
call void @argument_${kind}(${PARAMETERS}, i32 %w, i32 %x)
ret void
}`,
);

export const shapes = ['target triple = "amdgcn-amd-amdhsa"', ...kernels, ...callees, ''].join(
  '\n',
);

const VECTOR_LOAD = /^(global|flat|buffer)_load/;

/** For each function in llc's output, what it takes. */
export function costsIn(assembly) {
  const functions = assembly.matchAll(/^(\w+):.*\n([^]*?)^\.Lfunc_end[^]*?; NumVgprs: (\d+)/gm);
  return new Map(
    [...functions].map(([, name, body, vgprs]) => {
      const opcodes = body.match(/(?<=^\t)[a-z]\w+/gm);
      const count = (pattern) => opcodes.filter((opcode) => pattern.test(opcode)).length;
      return [
        name,
        {
          instructions: opcodes.length,
          vector: count(/^(?!s_)/) + count(/^v_dual/),
          vectorLoads: count(VECTOR_LOAD),
          masked: body.match(/^\t(s_\w+saveexec|v_cmpx|s_and\w+ exec)/gm)?.length ?? 0,
          vgprs: Number(vgprs),
        },
      ];
    }),
  );
}
