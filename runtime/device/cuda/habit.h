/* Installed under the names that programs include by habit: every .cu file has their content. */
#pragma once

#include "vector_types.h"
