; RUN: --passes=print<uniformity> --mtriple=amdgcn-amd-amdhsa --disable-output

; The print has LLVM's spacing, whatever the file's is.
define amdgpu_ps void @spacing(i32 %lane) {
entry:
  %asm=call i32 asm "a,b  c","=v"()
  switch i32 %lane, label %end [ i32 1, label %one ; a comment
                                 i32 2, label %end ]
one:
  br label %end
end:
  %x  = phi [2 x i32] [zeroinitializer,%entry], [zeroinitializer, %entry],[[i32 1, i32 2],  %one]
  %y = phi i32 [0, %entry], [0, %entry], [ 1, %one]
  ret void
}
