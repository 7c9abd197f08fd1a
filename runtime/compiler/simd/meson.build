simd_sources = files(
  'arguments.c', 'checks.c', 'choices.c', 'conditions.c', 'copies.c', 'cost.c', 'describe.c',
  'direction.c', 'divergence.c', 'explain.c', 'finish.c', 'flow.c', 'guards.c', 'ids.c', 'ir.c',
  'joins.c', 'kinds.c', 'layout.c', 'loop_heads.c', 'loops.c', 'merge.c', 'narrow.c', 'once.c',
  'parts.c', 'passes.c', 'permutes.c', 'phases.c', 'pins.c', 'polls.c', 'privates.c', 'rows.c',
  'scalar.c', 'scalarize.c', 'shape_rules.c', 'shapes.c', 'simd.c', 'spaces.c', 'stages.c',
  'stops.c', 'strides.c', 'switches.c', 'target.c', 'traps.c', 'updates.c', 'warps.c',
  'wide_masks.c', 'width.c', 'emit/access.c', 'emit/arrival.c', 'emit/atomic.c', 'emit/chunks.c',
  'emit/control.c', 'emit/dense.c', 'emit/entry.c', 'emit/gather.c', 'emit/guess.c',
  'emit/instruction.c', 'emit/lanewise.c', 'emit/load.c', 'emit/markers.c', 'emit/masks.c',
  'emit/phase.c', 'emit/prefetch.c', 'emit/serial.c', 'emit/store.c', 'emit/sub_group.c',
  'emit/swapped.c', 'emit/table.c', 'emit/values.c', 'emit/warp.c', 'emit/words.c',
)
