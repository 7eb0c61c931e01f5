; Stack frames: fixed, realigned in a callee, and of a size known only at run time.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @fixed(ptr addrspace(1) %out, i32 %i) {
  %table = alloca [300 x i32], addrspace(5)
  %at = getelementptr i32, ptr addrspace(5) %table, i32 %i
  store volatile i32 %i, ptr addrspace(5) %at
  %v = load volatile i32, ptr addrspace(5) %table
  store i32 %v, ptr addrspace(1) %out
  ret void
}

define internal void @aligned(i32 %v) noinline norecurse {
  %slot = alloca i32, align 256, addrspace(5)
  store volatile i32 %v, ptr addrspace(5) %slot, align 256
  ret void
}

define amdgpu_kernel void @realigned(i32 %v) {
  call void @aligned(i32 %v)
  ret void
}

define amdgpu_kernel void @variable(i32 %n) {
  %table = alloca i32, i32 %n, addrspace(5)
  store volatile i32 %n, ptr addrspace(5) %table
  ret void
}
