; Kernel arguments that arrive in SGPRs, on the chips that can do that.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @preload(ptr addrspace(1) inreg %out, i16 inreg %a, i32 inreg %b, i32 %c) #0 {
  %wide = zext i16 %a to i32
  %ab = add i32 %wide, %b
  %abc = add i32 %ab, %c
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %group
  store i32 %abc, ptr addrspace(1) %at
  ret void
}

define amdgpu_kernel void @hidden(ptr addrspace(1) inreg %out) #0 {
  %implicit = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %blocks = load i32, ptr addrspace(4) %implicit
  store i32 %blocks, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @unused(i64 inreg %a, i64 inreg %b) #0 {
  ret void
}

attributes #0 = { "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-queue-ptr" "amdgpu-no-lds-kernel-id" }
