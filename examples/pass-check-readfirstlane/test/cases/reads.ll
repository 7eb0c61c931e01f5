; RUN: --passes=check-readfirstlane
target triple = "amdgcn-amd-amdhsa"

; Fine: kernel arguments are uniform.
define amdgpu_kernel void @uniform(ptr addrspace(1) %out, i32 %n) {
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %n)
  store i32 %first, ptr addrspace(1) %out
  ret void
}

; A warning: each lane has its own id.
define amdgpu_kernel void @divergent(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id)
  store i32 %first, ptr addrspace(1) %out
  ret void
}

; Fine: a lane leaves once its own value has come up.
define i32 @waterfall(i32 %index) {
entry:
  br label %loop
loop:
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %index)
  %mine = icmp eq i32 %first, %index
  br i1 %mine, label %done, label %loop
done:
  ret i32 %first
}

; Two warnings: a counted loop is no waterfall, and lanes leave it with different counts.
define i32 @counted(i32 %limit) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %inside = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %limit)
  %next = add i32 %i, 1
  %last = icmp eq i32 %next, %limit
  br i1 %last, label %done, label %loop
done:
  %after = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %next)
  ret i32 %after
}
