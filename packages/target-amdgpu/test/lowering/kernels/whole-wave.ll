; Registers whose inactive lanes matter, in a kernel and in its callee.
target triple = "amdgcn-amd-amdhsa"

define internal i32 @scan(i32 %v) noinline convergent {
  %all = call i32 @llvm.amdgcn.set.inactive.i32(i32 %v, i32 0)
  %left = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %all, i32 273, i32 15, i32 15, i1 false)
  %sum = add i32 %all, %left
  %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %sum)
  ret i32 %r
}

define amdgpu_kernel void @whole_wave(ptr addrspace(1) %p) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %lane
  %v = load i32, ptr addrspace(1) %at
  %all = call i32 @llvm.amdgcn.set.inactive.i32(i32 %v, i32 0)
  %left = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %all, i32 274, i32 15, i32 15, i1 false)
  %sum = add i32 %all, %left
  %w = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %sum)
  %r = call i32 @scan(i32 %w)
  store i32 %r, ptr addrspace(1) %at
  ret void
}
