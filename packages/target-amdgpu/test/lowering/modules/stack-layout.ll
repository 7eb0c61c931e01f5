; RUN: llc -mcpu=gfx942
; llc reaches %b from the address of %a, so the two must stay the same distance apart.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @two_arrays(ptr addrspace(1) %out, i32 %i) #0 {
  %big = alloca [2048 x i32], align 4, addrspace(5)
  %a = alloca i32, align 4, addrspace(5)
  %b = alloca [4 x i32], align 16, addrspace(5)
  %bigi = getelementptr i32, ptr addrspace(5) %big, i32 %i
  store volatile i32 1, ptr addrspace(5) %bigi
  store volatile i32 11, ptr addrspace(5) %a
  store volatile i32 22, ptr addrspace(5) %b
  %b1 = getelementptr inbounds i32, ptr addrspace(5) %b, i32 1
  store volatile i32 33, ptr addrspace(5) %b1
  %bi = getelementptr inbounds i32, ptr addrspace(5) %b, i32 %i
  %v = load volatile i32, ptr addrspace(5) %bi
  store i32 %v, ptr addrspace(1) %out
  ret void
}
attributes #0 = { nounwind "target-cpu"="gfx942" }
