; In the dialect of LLVM 7, as Numba writes it. Each kernel takes one pointer.
target triple = "nvptx64-nvidia-cuda"

@tile = addrspace(3) global [64 x i32] undef
@question = private constant [12 x i8] c"__CUDA_ARCH\00"

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.lanemask.lt()
declare void @llvm.nvvm.barrier0()
declare i32 @llvm.nvvm.barrier0.popc(i32)
declare i32 @llvm.nvvm.barrier0.and(i32)
declare {i32, i1} @llvm.nvvm.shfl.sync.i32(i32, i32, i32, i32, i32)
declare i32 @llvm.nvvm.shfl.sync.bfly.i32(i32, i32, i32, i32)
declare {i32, i1} @llvm.nvvm.vote.sync(i32, i32, i1)
declare i32 @llvm.nvvm.match.any.sync.i32(i32, i32)
declare i32 @llvm.nvvm.atomic.load.inc.32.p0i32(i32*, i32)
declare float @llvm.nvvm.atomic.load.add.f32.p0f32(float*, float)
declare float @llvm.nvvm.add.rp.f(float, float)
declare i32 @__nvvm_reflect(i8*)
declare float @__nv_fabsf(float)
declare double @__nv_powi(double, i32)
declare i32 @__nv_float2int_rd(float)
declare i32 @twice(i32)

define void @put(i32* %out, i32 %row, i32 %value) {
  %unit = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %start = mul i32 %row, 64
  %index = add i32 %start, %unit
  %wide = sext i32 %index to i64
  %bytes = mul i64 %wide, 4
  %base = ptrtoint i32* %out to i64
  %sum = add i64 %base, %bytes
  %at = inttoptr i64 %sum to i32*
  store i32 %value, i32* %at
  ret void
}

define void @together(i32* %out) {
  %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %odd = and i32 %i, 1
  %is_odd = icmp ne i32 %odd, 0
  %own = getelementptr [64 x i32], [64 x i32] addrspace(3)* @tile, i32 0, i32 %i
  store i32 %i, i32 addrspace(3)* %own
  call void @llvm.nvvm.barrier0()
  %k = sub i32 63, %i
  %other = getelementptr [64 x i32], [64 x i32] addrspace(3)* @tile, i32 0, i32 %k
  %v0 = load i32, i32 addrspace(3)* %other
  call void @put(i32* %out, i32 0, i32 %v0)
  %down = call {i32, i1} @llvm.nvvm.shfl.sync.i32(i32 -1, i32 2, i32 %i, i32 3, i32 31)
  %moved = extractvalue {i32, i1} %down, 0
  %within = extractvalue {i32, i1} %down, 1
  %v1 = select i1 %within, i32 %moved, i32 -1
  call void @put(i32* %out, i32 1, i32 %v1)
  %v2 = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %i, i32 5, i32 31)
  call void @put(i32* %out, i32 2, i32 %v2)
  %ballot = call {i32, i1} @llvm.nvvm.vote.sync(i32 -1, i32 3, i1 %is_odd)
  %v3 = extractvalue {i32, i1} %ballot, 0
  call void @put(i32* %out, i32 3, i32 %v3)
  %v4 = call i32 @llvm.nvvm.barrier0.popc(i32 %odd)
  call void @put(i32* %out, i32 4, i32 %v4)
  %v5 = call i32 @llvm.nvvm.barrier0.and(i32 2)
  call void @put(i32* %out, i32 5, i32 %v5)
  %v6 = call i32 @llvm.nvvm.match.any.sync.i32(i32 -1, i32 %odd)
  call void @put(i32* %out, i32 6, i32 %v6)
  %v7 = call i32 @llvm.nvvm.read.ptx.sreg.lanemask.lt()
  call void @put(i32* %out, i32 7, i32 %v7)
  %counter = getelementptr i32, i32* %out, i32 512
  call i32 @llvm.nvvm.atomic.load.inc.32.p0i32(i32* %counter, i32 9)
  ret void
}

define void @numbers(i32* %out) {
  %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %x = sitofp i32 %i to float
  %v0 = call i32 @twice(i32 %i)
  call void @put(i32* %out, i32 0, i32 %v0)
  %negative = fsub fast float -0.5, %x
  %v1 = call i32 @__nv_float2int_rd(float %negative)
  call void @put(i32* %out, i32 1, i32 %v1)
  %size = call float @__nv_fabsf(float %negative)
  %rest = frem float %size, 5.0
  %v2 = fptosi float %rest to i32
  call void @put(i32* %out, i32 2, i32 %v2)
  %power = call double @__nv_powi(double 2.0, i32 %i)
  %v3 = fptosi double %power to i32
  call void @put(i32* %out, i32 3, i32 %v3)
  %v4 = shl i32 1, %i
  call void @put(i32* %out, i32 4, i32 %v4)
  %up = call float @llvm.nvvm.add.rp.f(float 0x4190000000000000, float 1.0)
  %v5 = fptosi float %up to i32
  call void @put(i32* %out, i32 5, i32 %v5)
  %text = getelementptr [12 x i8], [12 x i8]* @question, i32 0, i32 0
  %v6 = call i32 @__nvvm_reflect(i8* %text)
  call void @put(i32* %out, i32 6, i32 %v6)
  %bits = or i32 %i, 1
  %lowest = and i32 %bits, 1
  %tiny = bitcast i32 %lowest to float
  %doubled = fadd float %tiny, %tiny
  %v7 = bitcast float %doubled to i32
  call void @put(i32* %out, i32 7, i32 %v7)
  ret void
}

; Only its first store races.
define void @_ZN8__main__4racyB2v1E(i32* %out) !dbg !12 {
entry:
  %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !20
  store i32 %i, i32* %out, !dbg !21
  %word = getelementptr i32, i32* %out, i32 1
  %real = bitcast i32* %word to float*
  call float @llvm.nvvm.atomic.load.add.f32.p0f32(float* %real, float 1.0), !dbg !22
  %count = getelementptr i32, i32* %out, i32 2
  %first = load volatile i32, i32* %count, !dbg !22
  br label %again
again:
  %old = phi i32 [ %first, %entry ], [ %found, %again ]
  %new = add i32 %old, 1
  %pair = cmpxchg volatile i32* %count, i32 %old, i32 %new monotonic monotonic, !dbg !22
  %found = extractvalue {i32, i1} %pair, 0
  %won = extractvalue {i32, i1} %pair, 1
  br i1 %won, label %done, label %again
done:
  ret void
}

define ptx_kernel void @faulty(i32* %out) !dbg !13 {
  store i32 1, i32* null, !dbg !31
  ret void
}

!nvvm.annotations = !{!0, !1, !2}
!0 = !{void (i32*)* @together, !"maxntidx", i32 32, !"maxntidy", i32 2, !"kernel", i32 1}
!1 = !{void (i32*)* @numbers, !"kernel", i32 1, !"cluster_dim_x", i32 1}
!2 = !{void (i32*)* @_ZN8__main__4racyB2v1E, !"kernel", i32 1}
!llvm.module.flags = !{!3}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!llvm.dbg.cu = !{!10}
!9 = !DIFile(directory: "/home/user", filename: "kernel.py")
!10 = distinct !DICompileUnit(emissionKind: DebugDirectivesOnly, file: !9, language: DW_LANG_C)
!11 = !DISubroutineType(types: !{})
!12 = distinct !DISubprogram(name: "racy", file: !9, isDefinition: true, type: !11, unit: !10)
!13 = distinct !DISubprogram(name: "faulty", file: !9, isDefinition: true, type: !11, unit: !10)
!20 = !DILocation(line: 20, column: 1, scope: !12)
!21 = !DILocation(line: 21, column: 1, scope: !12)
!22 = !DILocation(line: 22, column: 1, scope: !12)
!31 = !DILocation(line: 31, column: 1, scope: !13)
