; Both sides of the inner branch bring the same value, so they reach the phi by one edge.
; run: --pass joins --block 32
; says: phi i32 [ 2, %entry ], [ 1, %0 ]

define void @kernel(ptr %unit, ptr %shared, ptr %arguments) {
entry:
  %outer = load i1, ptr %arguments
  br i1 %outer, label %branch, label %end
branch:
  %inner = load i1, ptr %shared
  br i1 %inner, label %arm, label %end
arm:
  store i32 0, ptr %shared
  br label %end
end:
  %value = phi i32 [ 2, %entry ], [ 1, %branch ], [ 1, %arm ]
  call void @__kiln_warp_sync.at(i32 %value, i32 1)
  ret void
}

declare void @__kiln_warp_sync.at(i32, i32)
