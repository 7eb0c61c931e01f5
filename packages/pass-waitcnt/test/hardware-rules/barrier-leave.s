; s_barrier_leave writes scc late, on kmcnt.
.amdgcn_target "amdgcn-amd-amdhsa--gfx1200"
k:
s_barrier_leave
s_cselect_b32 s0, 1, 0
s_endpgm
