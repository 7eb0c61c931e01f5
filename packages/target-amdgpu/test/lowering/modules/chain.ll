; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1100
; Chain functions: whole-wave set-up, a frame, a call, and a jump to the next in the chain.
declare amdgpu_gfx i32 @helper(i32)
declare amdgpu_cs_chain void @next(<3 x i32> inreg, { i32, i32 })

define amdgpu_cs_chain void @link(<3 x i32> inreg %scalars, i32 inreg %mask, i32 %x, i32 %y) {
entry:
  %slot = alloca [4 x i32], align 4, addrspace(5)
  %active = call i1 @llvm.amdgcn.init.whole.wave()
  br i1 %active, label %work, label %tail

work:
  %at = getelementptr i32, ptr addrspace(5) %slot, i32 %x
  store volatile i32 %y, ptr addrspace(5) %at
  %sum = add i32 %x, %y
  br label %tail

tail:
  %out = phi i32 [ %x, %entry ], [ %sum, %work ]
  %first = insertvalue { i32, i32 } poison, i32 %out, 0
  %both = insertvalue { i32, i32 } %first, i32 %y, 1
  call void (ptr, i32, <3 x i32>, { i32, i32 }, i32, ...) @llvm.amdgcn.cs.chain(ptr @next, i32 %mask, <3 x i32> inreg %scalars, { i32, i32 } %both, i32 0)
  unreachable
}

define amdgpu_cs_chain void @caller(<3 x i32> inreg %scalars, { i32, i32 } %vectors) {
  %x = extractvalue { i32, i32 } %vectors, 0
  %y = call amdgpu_gfx i32 @helper(i32 %x)
  %both = insertvalue { i32, i32 } %vectors, i32 %y, 1
  call void (ptr, i32, <3 x i32>, { i32, i32 }, i32, ...) @llvm.amdgcn.cs.chain(ptr @next, i32 -1, <3 x i32> inreg %scalars, { i32, i32 } %both, i32 0)
  unreachable
}

define amdgpu_cs_chain_preserve void @keeper(<3 x i32> inreg %scalars, { i32, i32 } %vectors) {
  call void asm sideeffect "; clobber", "~{v16},~{s5}"()
  call void (ptr, i32, <3 x i32>, { i32, i32 }, i32, ...) @llvm.amdgcn.cs.chain(ptr @next, i32 -1, <3 x i32> inreg %scalars, { i32, i32 } %vectors, i32 0)
  unreachable
}
