/* Programs include this by habit. What it adds to nvToolsExt.h is for the driver API. */
#pragma once

#include "nvToolsExt.h"
