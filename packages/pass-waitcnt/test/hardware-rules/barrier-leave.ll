; s_barrier_leave writes scc late, so the comparison must wait for kmcnt.
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) inreg %p, i32 inreg %a, i32 inreg %b) {
  store volatile i32 %a, ptr addrspace(1) %p
  store volatile i32 %b, ptr addrspace(1) %p
  call void @llvm.amdgcn.s.barrier.leave(i16 1)
  %c = icmp eq i32 %a, %b
  %r = select i1 %c, i32 100, i32 200
  store i32 %r, ptr addrspace(1) %p
  ret void
}
