; LDS whose size is given at launch: used by a kernel, by its callee, and through an argument.
target triple = "amdgcn-amd-amdhsa"

@fixed = internal addrspace(3) global [5 x i32] poison
@dynamic = external addrspace(3) global [0 x i32], align 16
@forCallee = external addrspace(3) global [0 x i32], align 8

define amdgpu_kernel void @in_kernel(ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %a = getelementptr i32, ptr addrspace(3) @fixed, i32 %lane
  %b = getelementptr i32, ptr addrspace(3) @dynamic, i32 %lane
  store i32 %lane, ptr addrspace(3) %a
  %v = load i32, ptr addrspace(3) %b
  store i32 %v, ptr addrspace(1) %out
  ret void
}

define internal void @put(i32 %v) noinline {
  store i32 %v, ptr addrspace(3) @forCallee
  ret void
}

define amdgpu_kernel void @in_callee(i32 %v) {
  call void @put(i32 %v)
  ret void
}

define amdgpu_kernel void @as_argument(ptr addrspace(3) align 4 %p) {
  store i32 1, ptr addrspace(3) %p
  ret void
}
