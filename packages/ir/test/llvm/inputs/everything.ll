; Every instruction, and most of what may stand around them.
source_filename = "everything.c"
target datalayout = "e-p:64:64-p5:32:32-A5"
module asm "nop"

%pair = type { i32, %"odd name" }
%"odd name" = type <{ i8, [2 x float] }>
%0 = type { ptr }
%hidden = type opaque

$shared = comdat any

@0 = private constant [4 x i8] c"a;}\00", align 1
@table = weak_odr addrspace(1) global %pair { i32 -1, %"odd name" <{ i8 2, [2 x float] zeroinitializer }> }, section "data", comdat($shared), align 4, !note !0
@outside = external thread_local(localexec) global i32
@"caf\C3\A9" = global ptr addrspace(1) getelementptr inbounds nuw (i8, ptr addrspace(1) @table, i64 4)
@place = global ptr blockaddress(@control, %far)
@other = alias %pair, ptr addrspace(1) @table

declare !note !0 i32 @printf(ptr noundef, ...) nounwind
declare i32 @personality(...)
declare void @may_throw()
declare void @llvm.assume(i1)

define cc 91 void @arithmetic(i32 inreg, float %f, <4 x i32> %v, ptr addrspace(1) align 16 %"p q") #0 !dbg !4 {
  %2 = add nuw nsw i32 %0, u0x10
  sub i32 %2, 1   %4 = mul i32 %3, %3 /* two on a line */
  %udiv = udiv exact i32 %4, 3
  %sdiv = sdiv i32 %4, -3
  %urem = urem i32 %4, 3
  %srem = srem i32 %4, 3
  %shl = shl i32 %4, 3
  %lshr = lshr i32 %4, 3
  %ashr = ashr exact i32 %4, 3
  %and = and i32 %4, ptrtoint (ptr @outside to i32)
  %or = or disjoint i32 %4, 3
  %xor = xor <4 x i32> %v, splat (i32 -1)
    #dbg_value(!DIArgList(i32 %4, i32 %2), !7, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !6)
  %fadd = fadd fast float %f, 1.500000e+00, !dbg !6
  %fsub = fsub nnan ninf float %f, 0x3FB99999A0000000
  %fmul = fmul half 0xH3C00, 0xHC000
  %fdiv = fdiv arcp float %f, -2.0, !fpmath !{float 2.5}
  %frem = frem bfloat 0xR3F80, 0xR4000
  %fneg = fneg nsz float %f
  %frozen = freeze i32 poison
  %trunc = trunc nuw i32 %4 to i8
  %zext = zext nneg i8 %trunc to i64
  %sext = sext <4 x i32> %v to <4 x i64>
  %fptrunc = fptrunc float %f to half
  %fpext = fpext float %f to fp128
  %fptoui = fptoui float %f to i32
  %fptosi = fptosi float %f to i32
  %uitofp = uitofp i32 %4 to double
  %sitofp = sitofp i32 %4 to double
  %ptrtoint = ptrtoint ptr addrspace(1) %"p q" to i64
  %ptrtoaddr = ptrtoaddr ptr addrspace(1) %"p q" to i64
  %inttoptr = inttoptr i64 %zext to ptr
  %bitcast = bitcast <4 x i32> %v to i128
  %flat = addrspacecast ptr addrspace(1) %"p q" to ptr
  %icmp = icmp samesign ult <4 x i32> %v, <i32 1, i32 2, i32 undef, i32 4>
  %fcmp = fcmp nnan true float %f, %f
  %select = select <4 x i1> %icmp, <4 x i32> %v, <4 x i32> zeroinitializer
  %element = extractelement <vscale x 2 x i32> poison, i64 0
  %inserted = insertelement <4 x i32> %v, i32 %4, i32 1
  %shuffled = shufflevector <4 x i32> %v, <4 x i32> poison, <2 x i32> <i32 3, i32 0>
  %whole = insertvalue %pair undef, float %f, 1, 1, 0
  %part = extractvalue %pair %whole, 1, 1, !note !0
  ret void
}

define i32 @memory(ptr %p, i32 %n, ...) {
entry:
  %one = alloca %0, align 8, addrspace(5)
  %many = alloca i8, i32 %n, align 4, addrspace(5), !note !0
  %plain = alloca i32, addrspace(5)
  %field = getelementptr inbounds %pair, ptr %p, i64 0, i32 1, i32 1, i32 %n
  %spread = getelementptr i8, ptr %p, <2 x i64> <i64 0, i64 8>, !note !0
  %loaded = load volatile i32, ptr %p, align 4, !note !0
  %acquired = load atomic i32, ptr %p syncscope("agent") acquire, align 4
  store i32 %loaded, ptr %field
  store atomic volatile i32 1, ptr %p release, align 4
  fence syncscope("workgroup") seq_cst
  %swapped = cmpxchg weak volatile ptr %p, i32 0, i32 1 acq_rel monotonic, align 4
  %old = atomicrmw volatile xor ptr %p, i32 1 monotonic, align 4
  %next = va_arg ptr %p, i32
  %printed = tail call i32 (ptr, ...) @printf(ptr nonnull dereferenceable(4) @0, i32 %n) #1
  %asm = call { i32, i32 } asm sideeffect "; }", "=v,=s,v"(i32 %n)
  %indirect = call fast nofpclass(nan) float %p(float 1.0) "key"="value"
  %undeclared = call i32 @llvm.smax.i32(i32 %n, i32 0)
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8), "nonnull"(ptr %p) ]
  ret i32 %old
}

define void @control(i32 %n, ptr %to) personality ptr @personality {
entry:
  switch i32 %n, label %"a loop" [
    i32 0, label %far ; a comment inside
    i32 1, label %far
  ]
"a loop":
  %i = phi i32 [ 0, %entry ],
               [ %i.next, %"a loop" ], !note !0
  %i.next = add i32 %i, 1
  %again = icmp slt i32 %i.next, %n
  br i1 %again, label %"a loop", label %jump, !llvm.loop !1
jump:
  indirectbr ptr %to, [label %far]
far:
  invoke void @may_throw()
          to label %asm unwind label %pad
pad:
  %caught = landingpad { ptr, i32 }
          cleanup
          catch ptr null
          filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %caught
asm:
  callbr void asm "", "!i"() to label %0 [label %1]
  unreachable
1:
  ret void
}

define void @funclets() personality ptr @personality { invoke void @may_throw() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %clean
handler:
  %catch = catchpad within %switch [ptr null, i32 64]
  catchret from %catch to label %done
clean:
  %cleanup = cleanuppad within none []
  cleanupret from %cleanup unwind to caller
done: ret void }

attributes #0 = { nounwind memory(argmem: readwrite) alignstack=8 "target-cpu"="gfx942" "target-features"="+xnack" }
attributes #1 = { nobuiltin }

!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!8}

!0 = !{!"note", i32 7, null, ptr @memory, !{}}
!1 = distinct !{!1}
!2 = distinct !DICompileUnit(language: DW_LANG_C99, file: !3, emissionKind: FullDebug)
!3 = !DIFile(filename: "everything.c", directory: "/")
!4 = distinct !DISubprogram(name: "arithmetic", file: !3, line: 1, type: !DISubroutineType(types: !{null}), flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition, unit: !2)
!5 = distinct !DILexicalBlock(scope: !4, file: !3, line: 2)
!6 = !DILocation(line: 3, column: 9, scope: !5)
!7 = !DILocalVariable(name: "x", scope: !5)
!8 = !{i32 2, !"Debug Info Version", i32 3}
