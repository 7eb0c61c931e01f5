; RUN: --passes=resloop --remarks
; The image comes from a table by a divergent index; the sampler is uniform.
target triple = "amdgcn-amd-amdpal"
define amdgpu_ps <4 x float> @f(ptr addrspace(4) inreg %table, <4 x i32> inreg %sampler, i32 %index, float %u, float %v) "target-cpu"="gfx1100" {
  %p = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 %index
  %image = load <8 x i32>, ptr addrspace(4) %p, align 32, !invariant.load !0
  %x = call <4 x float> @llvm.amdgcn.image.sample.lz.2d.v4f32.f32.v8i32.v4i32(i32 15, float %u, float %v, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  ret <4 x float> %x
}
!0 = !{}
