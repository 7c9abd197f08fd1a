#include "proto/region.h"

#include <inttypes.h>
#include <stdbool.h>

/* From the start of the first of `count` parts to the end of the last. False if that overflows. */
static bool measure(uint64_t count, uint64_t pitch, uint64_t part_bytes, uint64_t *ret)
{
    *ret = 0;
    return count == 0 || part_bytes == 0 ||
           (!__builtin_mul_overflow(count - 1, pitch, ret) &&
            !__builtin_add_overflow(*ret, part_bytes, ret));
}

int kiln_region_check(const Kiln__Region *region, const Kiln__Extent *extent, uint64_t size,
                      const char *role, struct kiln_failure *failure)
{
    if (extent->rows > 1 && region->row_pitch < extent->row_bytes)
        return KILN_FAIL(failure, INVALID,
                         "%s has rows of %" PRIu64 " bytes, but a row pitch of %" PRIu64, role,
                         extent->row_bytes, region->row_pitch);
    uint64_t slice_bytes, bytes, end;
    if (!measure(extent->rows, region->row_pitch, extent->row_bytes, &slice_bytes) ||
        !measure(extent->slices, region->slice_pitch, slice_bytes, &bytes) ||
        __builtin_add_overflow(region->offset, bytes, &end))
        return KILN_FAIL(failure, INVALID,
                         "%s overflows 64 bits with %" PRIu64 " x %" PRIu64 " x %" PRIu64
                         " bytes at offset %" PRIu64,
                         role, extent->row_bytes, extent->rows, extent->slices, region->offset);
    if (extent->slices > 1 && region->slice_pitch < slice_bytes)
        return KILN_FAIL(failure, INVALID,
                         "%s has slices of %" PRIu64 " bytes, but a slice pitch of %" PRIu64, role,
                         slice_bytes, region->slice_pitch);
    if (end > size)
        return KILN_FAIL(failure, INVALID,
                         "%s is out of range: %" PRIu64 " bytes at offset %" PRIu64
                         " end at %" PRIu64 ", in a buffer of %" PRIu64 " bytes",
                         role, bytes, region->offset, end, size);
    return 0;
}
