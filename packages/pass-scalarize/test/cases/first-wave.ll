; RUN: --passes=scalarize --remarks --verify-each
; Both tests of the id share one read. The wide load would have to be copied back, a dword at a time.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @first(ptr addrspace(1) %out) "target-cpu"="gfx942" !reqd_work_group_size !0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %late = icmp ugt i32 %id, 63
  %last = icmp ugt i32 %id, 191
  %second = xor i1 %late, %last
  br i1 %second, label %then, label %end
then:
  store i32 %id, ptr addrspace(1) %out
  br label %end
end:
  ret void
}

define amdgpu_kernel void @wide(ptr addrspace(1) %table, ptr addrspace(1) %out) "target-cpu"="gfx942" !reqd_work_group_size !0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = udiv i32 %id, 64
  %at = getelementptr <4 x i32>, ptr addrspace(1) %table, i32 %wave
  %entry = load <4 x i32>, ptr addrspace(1) %at
  %own = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %id
  store <4 x i32> %entry, ptr addrspace(1) %own
  ret void
}

!0 = !{i32 256, i32 1, i32 1}
