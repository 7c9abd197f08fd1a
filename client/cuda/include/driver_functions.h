/* Programs include this by habit. */
#pragma once

#include "cuda_runtime.h"
