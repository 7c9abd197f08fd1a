/* Programs include this for the version, or by habit. Kiln has no driver API. */
#pragma once

#include <stdint.h>
#include <stdlib.h>

#define CUDA_VERSION 12050
