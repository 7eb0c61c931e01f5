; RUN: --passes=print<uniformity> --mtriple=amdgcn-amd-amdhsa --disable-output

; Lanes leave both loops at once, on different trips, so %after is divergent. Those that stay all
; leave the inner loop together, so %between is uniform.
define amdgpu_ps void @break_out(i32 %lane, i32 inreg %n) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %i = phi i32 [ 0, %outer ], [ %next, %latch ]
  %found = icmp eq i32 %i, %lane
  br i1 %found, label %exit, label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %inner, label %tail
tail:
  %between = add i32 %i, 1
  br label %outer
exit:
  %after = add i32 %i, 1
  ret void
}

; Lanes enter by different entries, so nothing in the cycle is trusted.
define amdgpu_ps void @entered_apart(i1 %lane, i1 inreg %wave) {
entry:
  br i1 %lane, label %p, label %q
p:
  %a = phi i32 [ 0, %entry ], [ %b, %q ]
  br label %q
q:
  %b = phi i32 [ 1, %entry ], [ %a, %p ]
  br i1 %wave, label %p, label %exit
exit:
  ret void
}

; They enter together, and meet again before the next entry: only %met is divergent.
define amdgpu_ps void @entered_together(i1 %lane, i1 inreg %wave) {
entry:
  br i1 %wave, label %p, label %q
p:
  %a = phi i32 [ 0, %entry ], [ %b, %q ]
  br i1 %lane, label %side, label %meet
side:
  br label %meet
meet:
  %met = phi i32 [ 0, %p ], [ 1, %side ]
  br label %q
q:
  %b = phi i32 [ 1, %entry ], [ %a, %meet ]
  br i1 %wave, label %p, label %exit
exit:
  ret void
}
