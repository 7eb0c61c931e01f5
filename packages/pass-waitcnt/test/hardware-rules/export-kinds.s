; Mesa needs expcnt(0) here; LLVM has one kind for both exports.
.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
k:
  exp mrtz v0, off, off, off
  exp dual_src_blend0 v1, v1, v1, v1
  s_waitcnt expcnt(1)
  v_mov_b32 v0, 0
  s_endpgm
