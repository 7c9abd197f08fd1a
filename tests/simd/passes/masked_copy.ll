; Under a mask, one loop copies the lanes' vectors. The unrolled loads are left with no use.
; run: --pass emit --block 8
; says: llvm.cttz
; says: load <4 x i32>
; says: store <4 x i32>
; never: llvm.masked

define void @kernel(ptr %unit, ptr %shared, ptr %arguments) {
  %column = call i32 @kiln.simd.column.()
  %wide = zext i32 %column to i64
  %at = getelementptr i32, ptr %arguments, i64 %wide
  %index = load i32, ptr %at
  %wanted = icmp sgt i32 %index, 0
  br i1 %wanted, label %copy, label %end
copy:
  %from = getelementptr <4 x i32>, ptr %arguments, i32 %index
  %to = getelementptr <4 x i32>, ptr %shared, i32 %index
  %value = load <4 x i32>, ptr %from
  %part0 = extractelement <4 x i32> %value, i32 0
  %part1 = extractelement <4 x i32> %value, i32 1
  %part2 = extractelement <4 x i32> %value, i32 2
  %part3 = extractelement <4 x i32> %value, i32 3
  %whole0 = insertelement <4 x i32> poison, i32 %part0, i32 0
  %whole1 = insertelement <4 x i32> %whole0, i32 %part1, i32 1
  %whole2 = insertelement <4 x i32> %whole1, i32 %part2, i32 2
  %whole3 = insertelement <4 x i32> %whole2, i32 %part3, i32 3
  store <4 x i32> %whole3, ptr %to
  br label %end
end:
  ret void
}

declare i32 @kiln.simd.column.()
