; RUN: llc -mcpu=gfx942
; The caller keeps its values in registers that it knows the callee leaves alone.
target triple = "amdgcn-amd-amdhsa"

define internal i32 @bump(i32 %x) noinline norecurse nounwind {
  %y = add i32 %x, 1
  ret i32 %y
}

define amdgpu_kernel void @caller(ptr addrspace(1) %p) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %id
  %x = load i32, ptr addrspace(1) %at
  %y = call i32 @bump(i32 %x)
  store i32 %y, ptr addrspace(1) %at
  ret void
}
attributes #0 = { "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" }
