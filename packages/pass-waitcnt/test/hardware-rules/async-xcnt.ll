; LLVM 22 puts no s_wait_xcnt after an asynchronous load; later versions do.
define amdgpu_kernel void @k(ptr addrspace(1) %p, ptr addrspace(3) %l, ptr addrspace(1) %o) {
 %i = call i32 @llvm.amdgcn.workitem.id.x()
 %q = getelementptr ptr addrspace(1), ptr addrspace(1) %p, i32 %i
 %a = load ptr addrspace(1), ptr addrspace(1) %q
 call void @llvm.amdgcn.global.load.async.to.lds.b128(ptr addrspace(1) %a, ptr addrspace(3) %l, i32 0, i32 0)
 call void @llvm.amdgcn.sched.barrier(i32 0)
 store volatile <4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr addrspace(1) %o
 ret void
}
