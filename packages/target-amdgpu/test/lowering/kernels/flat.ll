; Flat accesses that may reach global memory, LDS or scratch.
target triple = "amdgcn-amd-amdhsa"

@shared = internal addrspace(3) global [64 x i32] poison

define amdgpu_kernel void @flat(ptr %p, i32 %which) {
  %own = alloca i32, addrspace(5)
  store volatile i32 7, ptr addrspace(5) %own
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(3) @shared, i32 %lane
  %inLds = addrspacecast ptr addrspace(3) %slot to ptr
  %inScratch = addrspacecast ptr addrspace(5) %own to ptr
  %low = icmp ult i32 %lane, %which
  %either = select i1 %low, ptr %inLds, ptr %inScratch
  %a = load i32, ptr %either
  %b = atomicrmw add ptr %p, i32 %a syncscope("agent") acq_rel
  store i32 %b, ptr %either
  ret void
}
