#define KERNEL __kernel
#define FUNCTION
#define GLOBAL __global
#define SHARED __local
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
#define UNIT_X get_local_id(0)
#define UNIT_Y get_local_id(1)
#define UNITS_X get_local_size(0)
#define BLOCK_X get_group_id(0)
#define GLOBAL_X get_global_id(0)
#define GLOBAL_Y get_global_id(1)

#include "twins.h"
