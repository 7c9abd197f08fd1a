simd_sources = files(
  'checks.c', 'conditions.c', 'divergence.c', 'explain.c', 'flow.c', 'guards.c', 'ids.c', 'ir.c',
  'kinds.c', 'layout.c', 'once.c', 'parts.c', 'permutes.c', 'pins.c', 'direction.c', 'warps.c', 'narrow.c', 'loop_heads.c', 'cost.c', 'traps.c', 'privates.c', 'regions.c',
  'scalarize.c', 'shape_rules.c', 'shapes.c', 'simd.c', 'wide_masks.c', 'width.c',
  'copies.c', 'spaces.c',
  'emit/access.c', 'emit/arrival.c', 'emit/atomic.c', 'emit/chunks.c', 'emit/control.c',
  'emit/entry.c', 'emit/instruction.c', 'emit/lanewise.c', 'emit/load.c', 'emit/markers.c',
  'emit/masks.c', 'emit/region.c', 'emit/serial.c', 'emit/store.c', 'emit/values.c', 'emit/warp.c',
  'emit/words.c', 'emit/prefetch.c', 'emit/swapped.c')
