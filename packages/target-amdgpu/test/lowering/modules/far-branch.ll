; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; A branch out of reach with no SGPR free: the long jump borrows a pair through the emergency slot.
define void @far(ptr addrspace(5) byval(i32) align 4 %cell) {
entry:
  %local = alloca [4 x i32], align 4, addrspace(5)
  store volatile i32 7, ptr addrspace(5) %local
  %s4 = call <4 x i32> asm sideeffect "; def $0", "={s[4:7]}"()
  %s8 = call <8 x i32> asm sideeffect "; def $0", "={s[8:15]}"()
  %s16 = call <16 x i32> asm sideeffect "; def $0", "={s[16:31]}"()
  %s36 = call <16 x i32> asm sideeffect "; def $0", "={s[36:51]}"()
  %s52 = call <16 x i32> asm sideeffect "; def $0", "={s[52:67]}"()
  %s68 = call <16 x i32> asm sideeffect "; def $0", "={s[68:83]}"()
  %s84 = call <16 x i32> asm sideeffect "; def $0", "={s[84:99]}"()
  %s100 = call <2 x i32> asm sideeffect "; def $0", "={s[100:101]}"()
  %s34 = call <2 x i32> asm sideeffect "; def $0", "={s[34:35]}"()
  %flag = call i64 asm sideeffect "; def $0", "={vcc}"()
  %skip = icmp eq i64 %flag, 0
  br i1 %skip, label %end, label %long

long:
  call void asm sideeffect ".space 140000", ""()
  br label %end

end:
  call void asm sideeffect "; use $0", "{s[4:7]}"(<4 x i32> %s4)
  call void asm sideeffect "; use $0", "{s[8:15]}"(<8 x i32> %s8)
  call void asm sideeffect "; use $0", "{s[16:31]}"(<16 x i32> %s16)
  call void asm sideeffect "; use $0", "{s[36:51]}"(<16 x i32> %s36)
  call void asm sideeffect "; use $0", "{s[52:67]}"(<16 x i32> %s52)
  call void asm sideeffect "; use $0", "{s[68:83]}"(<16 x i32> %s68)
  call void asm sideeffect "; use $0", "{s[84:99]}"(<16 x i32> %s84)
  call void asm sideeffect "; use $0", "{s[100:101]}"(<2 x i32> %s100)
  call void asm sideeffect "; use $0", "{s[34:35]}"(<2 x i32> %s34)
  call void asm sideeffect "; use $0", "{vcc}"(i64 %flag)
  %kept = load volatile i32, ptr addrspace(5) %cell
  ret void
}
