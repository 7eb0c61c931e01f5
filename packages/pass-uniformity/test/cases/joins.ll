; RUN: --passes=print<uniformity> --mtriple=amdgcn-amd-amdhsa --disable-output

; %x is divergent, though one arm is much longer than the other and holds a loop. %inner merges a
; uniform branch, and %same one value, so both stay uniform.
define amdgpu_ps void @long_arm(i1 %lane, i1 inreg %wave, i32 inreg %n) {
entry:
  br i1 %lane, label %long, label %join
long:
  br i1 %wave, label %left, label %loop
left:
  br label %loop
loop:
  %inner = phi i32 [ 0, %long ], [ 1, %left ], [ 2, %loop ]
  br i1 %wave, label %loop, label %join
join:
  %x = phi i32 [ 0, %entry ], [ 1, %loop ]
  %same = phi i32 [ %n, %entry ], [ undef, %loop ]
  ret void
}

; Lanes meet at the header, by two back edges, before they reach the branch's post-dominator. So
; %which is divergent. So is %kept: some lanes keep an old %next while others take the new one.
define amdgpu_ps void @two_latches(i1 %lane, i1 inreg %wave) {
entry:
  br label %head
head:
  %which = phi i32 [ 0, %entry ], [ 1, %body ], [ 2, %latch ]
  %kept = phi i32 [ undef, %entry ], [ %kept, %body ], [ %next, %latch ]
  %next = call i32 @llvm.amdgcn.s.getreg(i32 0)
  br i1 %wave, label %body, label %exit
body:
  br i1 %lane, label %head, label %latch
latch:
  br label %head
exit:
  ret void
}
