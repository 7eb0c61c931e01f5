; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -mattr=+real-true16
; Sixteen-bit registers, whose allocation follows hints.
define half @halves(ptr addrspace(1) %p, half %x, i32 %n) {
  %a = load half, ptr addrspace(1) %p
  %low = trunc i32 %n to i16
  %b = uitofp i16 %low to half
  %c = call half @llvm.fma.f16(half %a, half %x, half %b)
  store half %c, ptr addrspace(1) %p
  ret half %c
}
