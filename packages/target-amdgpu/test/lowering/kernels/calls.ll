; Direct, tail, recursive, indirect and external calls.
target triple = "amdgcn-amd-amdhsa"

declare float @external(float)

define internal float @leaf(ptr addrspace(1) %p, float %x) noinline {
  %v = load float, ptr addrspace(1) %p
  %r = fmul float %v, %x
  ret float %r
}

define float @tail(ptr addrspace(1) %p, float %x) noinline {
  %y = fadd float %x, 1.0
  %r = tail call float @leaf(ptr addrspace(1) %p, float %y)
  ret float %r
}

define i32 @recursive(i32 %n) noinline {
  %done = icmp slt i32 %n, 2
  br i1 %done, label %base, label %step
base:
  ret i32 1
step:
  %m = sub i32 %n, 1
  %r = call i32 @recursive(i32 %m)
  %product = mul i32 %r, %n
  ret i32 %product
}

define amdgpu_kernel void @direct(ptr addrspace(1) %p, float %x) {
  %a = call float @leaf(ptr addrspace(1) %p, float %x)
  %b = call float @tail(ptr addrspace(1) %p, float %a)
  store float %b, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @unbounded(ptr addrspace(1) %p, ptr %callee) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %n = call i32 @recursive(i32 %lane)
  %x = call float %callee(i32 %n)
  %y = call float @external(float %x)
  store float %y, ptr addrspace(1) %p
  ret void
}
