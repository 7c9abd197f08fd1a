target triple = "nvptx64-nvidia-cuda"

define i32 @twice(i32 %x) {
  %y = shl i32 %x, 1
  ret i32 %y
}

; As in a copy of NVIDIA's libdevice, whose place Kiln's own function takes.
define float @__nv_fabsf(float %x) {
  %y = call float @llvm.nvvm.absent(float %x)
  ret float %y
}
declare float @llvm.nvvm.absent(float)
