; Whole-wave mode turns all lanes on, even in a work-group of one.
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %p) #0 {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %all = call i32 @llvm.amdgcn.set.inactive.i32(i32 %lane, i32 7)
  %next = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %all, i32 257, i32 15, i32 15, i1 false)
  %sum = add i32 %all, %next
  %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %sum)
  store i32 %r, ptr addrspace(1) %p
  ret void
}
attributes #0 = { "amdgpu-flat-work-group-size"="1,1" }
