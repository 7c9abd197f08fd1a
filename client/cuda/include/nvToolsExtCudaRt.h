/* Its content is in nvToolsExt.h. */
#pragma once

#include "cuda_runtime_api.h"
#include "nvToolsExt.h"
