/* The constants that a Mersenne twister keeps beside its states. */
#pragma once

#include "kiln/libraries/curand_rows.h"

void mtgp32_fill_constants(struct mtgp32_states *states);
void mt19937_fill_constants(struct mt19937_states *states);
