; Each work-item looks for its own key in a table, then counts a hit in the slot where it stopped.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @search(ptr addrspace(1) %table, ptr addrspace(1) %hits, i32 %size) {
entry:
  %key = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %miss ]
  %at = getelementptr i32, ptr addrspace(1) %table, i32 %i
  %item = load i32, ptr addrspace(1) %at, align 4
  %found = icmp eq i32 %item, %key
  br i1 %found, label %hit, label %miss

miss:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %size
  br i1 %more, label %loop, label %done

hit:
  %slot = getelementptr i32, ptr addrspace(1) %hits, i32 %i
  %count = atomicrmw add ptr addrspace(1) %slot, i32 1 monotonic, align 4
  br label %done

done:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
