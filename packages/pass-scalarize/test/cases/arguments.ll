; RUN: --passes=scalarize --remarks --verify-each
; @inner relies on its callers, and @outer passes on its own argument, so neither's calls may move.
target triple = "amdgcn-amd-amdhsa"

define internal void @inner(ptr addrspace(1) %own, i32 %mode) {
  %clears = icmp eq i32 %mode, 0
  br i1 %clears, label %then, label %end
then:
  store i32 0, ptr addrspace(1) %own
  br label %end
end:
  ret void
}

define internal void @outer(ptr addrspace(1) %own, i32 %mode) {
  call void @inner(ptr addrspace(1) %own, i32 %mode)
  ret void
}

define amdgpu_kernel void @kernel(ptr addrspace(1) %out, i32 %mode) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %id
  call void @outer(ptr addrspace(1) %own, i32 %mode)
  ret void
}
