; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1200
; A function that runs with every lane on, and so saves the inactive lanes of what it writes.
define amdgpu_gfx_whole_wave i32 @rotate(i1 %active, i32 %x) {
  %filled = select i1 %active, i32 %x, i32 0
  %moved = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %filled, i32 1, i32 15, i32 15, i1 false)
  ret i32 %moved
}

define amdgpu_gfx i32 @user(i32 %x) {
  %y = call i32 (ptr, ...) @llvm.amdgcn.call.whole.wave(ptr @rotate, i32 %x)
  %sum = add i32 %x, %y
  ret i32 %sum
}
