; Each wave of a 16 by 16 work-group adds up one row of a sparse matrix's weights, scaled for each lane.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @rows(ptr addrspace(1) %starts, ptr addrspace(1) %weights, ptr addrspace(1) %out) "target-cpu"="gfx942" "uniform-work-group-size"="true" !reqd_work_group_size !0 {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %above = shl i32 %y, 4
  %item = add i32 %above, %x
  %wave = lshr i32 %item, 6
  %slot = getelementptr i32, ptr addrspace(1) %starts, i32 %wave
  %start = load i32, ptr addrspace(1) %slot
  %after = getelementptr i32, ptr addrspace(1) %slot, i32 1
  %end = load i32, ptr addrspace(1) %after
  %scale = uitofp i32 %x to float
  br label %loop

loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %at = getelementptr float, ptr addrspace(1) %weights, i32 %i
  %weight = load float, ptr addrspace(1) %at
  %more = call float @llvm.fma.f32(float %weight, float %scale, float %sum)
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %end
  br i1 %again, label %loop, label %done

done:
  %own = getelementptr float, ptr addrspace(1) %out, i32 %item
  store float %more, ptr addrspace(1) %own
  ret void
}

!0 = !{i32 16, i32 16, i32 1}
