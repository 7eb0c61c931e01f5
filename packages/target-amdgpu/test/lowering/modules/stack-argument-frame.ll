; RUN: llc -mcpu=gfx900
; The argument's slot happens to be aligned to 16, which must not pad the frame.
target triple = "amdgcn-amd-amdhsa"

define i32 @peek(ptr addrspace(5) byval(i32) align 4 %cell) {
  %v = load i32, ptr addrspace(5) %cell, align 4
  ret i32 %v
}
