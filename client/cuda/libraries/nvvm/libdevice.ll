; Kiln links in libdevice's functions by itself, but programs want this file. libnvvm knows it, and
; NVIDIA's, by this name.
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

declare double @__nv_ull2double_ru(i64)
