; RUN: --passes=resloop<unroll=1> --remarks
; What shares a loop, and what does not.
target triple = "spir64-unknown-unknown"

; Two reads through equal casts share a loop and stand before its branch. The alloca stays static.
define i32 @reads(i32 %handle) {
  %r = inttoptr i32 %handle to ptr addrspace(2621440)
  %a = call i32 @llvm.genx.GenISA.ldraw.indexed.i32.p2621440(ptr addrspace(2621440) %r, i32 0, i32 4, i1 false)
  %again = inttoptr i32 %handle to ptr addrspace(2621440)
  %b = call i32 @llvm.genx.GenISA.ldraw.indexed.i32.p2621440(ptr addrspace(2621440) %again, i32 4, i32 4, i1 false)
  %late = alloca i32
  %sum = add i32 %a, %b
  ret i32 %sum
}

; The addition joins the read and the write behind the branch.
define void @update(ptr addrspace(2621440) %r) {
  %old = call i32 @llvm.genx.GenISA.ldraw.indexed.i32.p2621440(ptr addrspace(2621440) %r, i32 0, i32 4, i1 false)
  %new = add i32 %old, 1
  call void @llvm.genx.GenISA.storeraw.indexed.p2621440.i32(ptr addrspace(2621440) %r, i32 0, i32 %new, i32 4, i1 false)
  ret void
}

; Nothing moves past a barrier, and a volatile read has a loop to itself.
define void @apart(ptr addrspace(2621440) %r) {
  %a = call i32 @llvm.genx.GenISA.ldraw.indexed.i32.p2621440(ptr addrspace(2621440) %r, i32 0, i32 4, i1 false)
  call void @llvm.genx.GenISA.threadgroupbarrier()
  %b = call i32 @llvm.genx.GenISA.ldraw.indexed.i32.p2621440(ptr addrspace(2621440) %r, i32 0, i32 4, i1 false)
  %c = call i32 @llvm.genx.GenISA.ldraw.indexed.i32.p2621440(ptr addrspace(2621440) %r, i32 0, i32 4, i1 true)
  ret void
}

; In local memory the pointer is an address, not a resource.
define i32 @local(ptr addrspace(3) %p, i32 %offset) {
  %old = call i32 @llvm.genx.GenISA.intatomicraw.i32.p3(ptr addrspace(3) %p, i32 %offset, i32 1, i32 0)
  ret i32 %old
}

declare i32 @llvm.genx.GenISA.ldraw.indexed.i32.p2621440(ptr addrspace(2621440), i32, i32, i1)
declare void @llvm.genx.GenISA.storeraw.indexed.p2621440.i32(ptr addrspace(2621440), i32, i32, i32, i1)
declare i32 @llvm.genx.GenISA.intatomicraw.i32.p3(ptr addrspace(3), i32, i32, i32)
declare void @llvm.genx.GenISA.threadgroupbarrier()
