; As LLVM 14 writes it.
@counts = addrspace(3) global [4 x i32] undef

define i32 @typed(%node addrspace(1)* %n, i32 (i8*, ...)* %f) {
  %slot = alloca i32*, align 8
  %next = getelementptr %node, %node addrspace(1)* %n, i64 0, i32 1
  %loaded = load %node addrspace(1)*, %node addrspace(1)* addrspace(1)* %next
  %bytes = bitcast i32** %slot to i8*
  %count = load i32, i32 addrspace(3)* getelementptr inbounds ([4 x i32], [4 x i32] addrspace(3)* @counts, i32 0, i32 2)
  %called = call i32 (i8*, ...) %f(i8* %bytes, i1 icmp eq (i32 addrspace(3)* null, i32 addrspace(3)* undef))
  ret i32 %called
}

%node = type { i32, %node addrspace(1)* }
