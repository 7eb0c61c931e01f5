; RUN: --passes=resloop<always> --remarks
; Lanes agree on %i inside the loop, but leave it on different trips.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_ps float @f(<4 x i32> inreg %buffer, i32 %n) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %inside = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 0, i32 %i, i32 0)
  %next = add i32 %i, 4
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit

exit:
  %after = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 0, i32 %i, i32 0)
  %sum = fadd float %inside, %after
  ret float %sum
}
