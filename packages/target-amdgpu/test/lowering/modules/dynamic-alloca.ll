; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
; Frames of no fixed size, with and without a realigned part.
define void @grows(i32 %n) {
  %fixed = alloca i32, align 64, addrspace(5)
  %more = alloca i32, i32 %n, align 4, addrspace(5)
  store volatile i32 1, ptr addrspace(5) %fixed
  store volatile i32 2, ptr addrspace(5) %more
  ret void
}

define amdgpu_kernel void @grows_in_a_branch(i32 %n, i1 %wanted) {
entry:
  br i1 %wanted, label %then, label %end

then:
  %more = alloca i32, i32 %n, align 128, addrspace(5)
  store volatile i32 2, ptr addrspace(5) %more
  call void @grows(i32 %n)
  br label %end

end:
  ret void
}
