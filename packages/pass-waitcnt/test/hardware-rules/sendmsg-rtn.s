; Mesa needs lgkmcnt(0) here; LLVM accepts lgkmcnt(1).
.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
k:
  s_sendmsg_rtn_b32 s0, sendmsg(MSG_RTN_GET_DOORBELL)
  s_sendmsg sendmsg(MSG_INTERRUPT)
  s_waitcnt lgkmcnt(1)
  s_mov_b32 s2, s0
  s_endpgm
