; Each value is as its name says. set.inactive and permlane64 depend on which lanes are on; rows of 65
; wrap inside a wave; a shuffle with one index for all lanes reads one lane.
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @inactive(i32 %n) "target-cpu"="gfx1100" "target-features"="+wavefrontsize64" {
  %divergent.fill = call i32 @llvm.amdgcn.set.inactive.i32(i32 %n, i32 7)
  %divergent.swap = call i32 @llvm.amdgcn.permlane64.i32(i32 %n)
  %divergent.id = call i32 @llvm.amdgcn.workitem.id.x()
  %uniform.pick = call i32 @llvm.amdgcn.wave.shuffle.i32(i32 %divergent.id, i32 %n)
  ret void
}
define amdgpu_kernel void @rows65() "target-cpu"="gfx942" !reqd_work_group_size !0 {
  %divergent.id = call i32 @llvm.amdgcn.workitem.id.x()
  %divergent.wave = lshr i32 %divergent.id, 6
  ret void
}
define amdgpu_kernel void @rows128() "target-cpu"="gfx942" !reqd_work_group_size !1 {
  %divergent.id = call i32 @llvm.amdgcn.workitem.id.x()
  %uniform.wave = lshr i32 %divergent.id, 6
  ret void
}
!0 = !{i32 65, i32 2, i32 1}
!1 = !{i32 128, i32 2, i32 1}
