; RUN: --passes=__NAME__<limit=2>

define i32 @square_plus(i32 %a, i32 %b) {
entry:
  %square = mul i32 %a, %a
  %sum = add i32 %square, %b
  br label %exit

exit:
  ret i32 %sum
}
