; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1201
; A fence for LDS alone, and atomics that are known not to reach scratch.
define amdgpu_kernel void @fenced(ptr addrspace(3) %lds, ptr %flat) {
  store i32 1, ptr addrspace(3) %lds
  fence syncscope("agent") acq_rel, !mmra !0
  %old = atomicrmw add ptr %flat, i64 1 syncscope("agent") monotonic, !noalias.addrspace !1
  store i64 %old, ptr addrspace(3) %lds
  ret void
}

!0 = !{!"amdgpu-synchronize-as", !"local"}
!1 = !{i32 5, i32 6}
