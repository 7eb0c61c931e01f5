; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250
; The descriptor says how many named barriers a kernel and its callees need.
@first = internal addrspace(3) global [2 x target("amdgcn.named.barrier", 0)] poison
@second = internal addrspace(3) global [4 x target("amdgcn.named.barrier", 0)] poison

define void @joins() noinline {
  call void @llvm.amdgcn.s.barrier.join(ptr addrspace(3) @second)
  call void @llvm.amdgcn.s.barrier.wait(i16 1)
  ret void
}

define amdgpu_kernel void @signals() {
  call void @llvm.amdgcn.s.barrier.signal.var(ptr addrspace(3) @first, i32 4)
  call void @llvm.amdgcn.s.barrier.join(ptr addrspace(3) @first)
  call void @joins()
  ret void
}
