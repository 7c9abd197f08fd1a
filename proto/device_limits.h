/* Every limit of the device and the protocol. docs/limits.md lists them for users. */
#pragma once

#include <stdint.h>

#define KILN_KIB (UINT64_C(1) << 10)
#define KILN_MIB (UINT64_C(1) << 20)

#define KILN_WARP_UNITS 32
#define KILN_IS_SUB_GROUP_SIZE(units) ((units) == 8 || (units) == 16 || (units) == KILN_WARP_UNITS)
#define KILN_MAX_UNITS_PER_BLOCK 1024
#define KILN_MAX_BLOCKS_PER_CLUSTER 16
#define KILN_MAX_BLOCKS_PER_DIMENSION INT32_MAX
#define KILN_MAX_UNITS_PER_GRID INT64_MAX
#define KILN_MAX_SHARED_BYTES (256 * KILN_KIB)
#define KILN_MAX_PRIVATE_BYTES KILN_MIB
#define KILN_MAX_ARGUMENT_BYTES (32 * KILN_KIB)
#define KILN_MAX_ARGUMENTS 4096
#define KILN_MAX_SOURCE_BYTES (16 * KILN_MIB)
#define KILN_MAX_VARIANT_BYTES (256 * KILN_MIB)
#define KILN_MAX_PATTERN_BYTES 128
#define KILN_MAX_IMAGE_WIDTH (1 << 27)
#define KILN_MAX_IMAGE_HEIGHT (1 << 15)      /* Also for its depth or layers. */
#define KILN_MAX_TEXTURE_HEIGHT (1 << 16)    /* Likewise. */
#define KILN_MAX_OUTPUT_BYTES (8 * KILN_MIB) /* What one launch may print. */
#define KILN_MAX_FINDINGS 256                /* Different ones, in one launch. */

#define KILN_MAX_PTX_STATEMENT_BYTES 1024
#define KILN_MAX_PTX_DEPTH 64 /* Of braces, and of the callers that a .loc keeps. */
#define KILN_MAX_PTX_BRANCH_TARGETS 4096
#define KILN_MAX_PTX_VARIABLE_BYTES (4096 * KILN_MIB)

#define KILN_MAX_BUFFERS 131072
#define KILN_MAX_STREAMS 2048
#define KILN_MAX_RUNNING_STREAMS 160 /* Others wait until one of these has no work left. */
#define KILN_MAX_QUEUED_COMMANDS 1048576
#define KILN_MAX_COMMAND_NUMBER (UINT64_C(1) << 62)
#define KILN_MAX_EVENTS 1048576
#define KILN_MAX_VARIANTS 16384
#define KILN_MAX_CONTEXTS 512
#define KILN_SPARE_CONNECTIONS 64 /* What a user may have beyond the quota of contexts. */
#define KILN_MAX_WORKERS 1024

#define KILN_BUFFER_ALIGNMENT 256
#define KILN_PAGE_ALIGNMENT (64 * KILN_KIB) /* Of globals: a multiple of any size of page. */
#define KILN_MAX_FRAME_BYTES (256 * KILN_KIB)
#define KILN_MAX_CHUNK_BYTES (128 * KILN_KIB)
#define KILN_MAX_UNREAD_BYTES (64 * KILN_MIB) /* Replies that a client leaves in the daemon. */
#define KILN_MAX_NARROW_BYTES INT32_MAX       /* A larger buffer needs VariantKey.wide_range. */
#define KILN_MAX_MARKS 65536                  /* Spoiled ranges of one user. */
#define KILN_MAX_MARKED_ROWS 16384            /* Of a rectangle whose rows count one by one. */
#define KILN_MAX_ACCESSES 1024 /* That one command declares. Only two may be rectangles. */
#define KILN_MAX_SINK_ERRORS 64
#define KILN_ERROR_HISTORY 256
