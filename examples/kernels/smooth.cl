// Averages each value with its neighbours in the work-group, through LDS.
kernel void smooth(global const float *in, global float *out, int n) {
  local float tile[66];
  int lane = __builtin_amdgcn_workitem_id_x();
  int i = __builtin_amdgcn_workgroup_id_x() * 64 + lane;
  tile[lane + 1] = i < n ? in[i] : 0;
  if (lane < 2) tile[lane * 65] = 0;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  if (i < n) out[i] = (tile[lane] + tile[lane + 1] + tile[lane + 2]) / 3;
}
