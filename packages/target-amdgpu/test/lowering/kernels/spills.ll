; More live values than registers, of both kinds.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @vector_spills(ptr addrspace(1) %p) "amdgpu-num-vgpr"="24" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <16 x i32>, ptr addrspace(1) %p, i32 %lane
  %a = load volatile <16 x i32>, ptr addrspace(1) %at
  %b = load volatile <16 x i32>, ptr addrspace(1) %at
  %c = load volatile <16 x i32>, ptr addrspace(1) %at
  %d = load volatile <16 x i32>, ptr addrspace(1) %at
  store volatile <16 x i32> %a, ptr addrspace(1) %at
  store volatile <16 x i32> %b, ptr addrspace(1) %at
  store volatile <16 x i32> %c, ptr addrspace(1) %at
  store volatile <16 x i32> %d, ptr addrspace(1) %at
  ret void
}

define amdgpu_kernel void @scalar_spills() {
  %s0 = call <16 x i32> asm sideeffect "; def $0", "=s"()
  %s1 = call <16 x i32> asm sideeffect "; def $0", "=s"()
  %s2 = call <16 x i32> asm sideeffect "; def $0", "=s"()
  %s3 = call <16 x i32> asm sideeffect "; def $0", "=s"()
  %s4 = call <16 x i32> asm sideeffect "; def $0", "=s"()
  %s5 = call <16 x i32> asm sideeffect "; def $0", "=s"()
  %s6 = call <16 x i32> asm sideeffect "; def $0", "=s"()
  %s7 = call <16 x i32> asm sideeffect "; def $0", "=s"()
  call void asm sideeffect "; use $0", "s"(<16 x i32> %s0)
  call void asm sideeffect "; use $0", "s"(<16 x i32> %s1)
  call void asm sideeffect "; use $0", "s"(<16 x i32> %s2)
  call void asm sideeffect "; use $0", "s"(<16 x i32> %s3)
  call void asm sideeffect "; use $0", "s"(<16 x i32> %s4)
  call void asm sideeffect "; use $0", "s"(<16 x i32> %s5)
  call void asm sideeffect "; use $0", "s"(<16 x i32> %s6)
  call void asm sideeffect "; use $0", "s"(<16 x i32> %s7)
  ret void
}
