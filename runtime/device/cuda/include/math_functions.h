/* Programs include this by habit; every .cu file already has its content. */
#pragma once

#include "vector_types.h"
