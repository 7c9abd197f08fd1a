/* The newer name of the same header. */
#pragma once

#include "../nvToolsExtCudaRt.h"
