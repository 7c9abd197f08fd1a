; A unit that polls is held at an added barrier, and the kernel's own barrier comes after that one.
; run: --pass polls
; says: kiln.simd.hold
; says: kiln.simd.round

define void @kernel(ptr %unit, ptr %shared, ptr %arguments) {
  br label %wait
wait:
  %flag = load volatile i1, ptr %shared
  br i1 %flag, label %end, label %again
again:
  call void @__kiln_yield.at(i32 1)
  br label %wait
end:
  call void @__kiln_sync_block.at(i32 2)
  ret void
}

declare void @__kiln_sync_block.at(i32)
declare void @__kiln_yield.at(i32)
