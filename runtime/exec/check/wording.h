/* Findings as a compiler would put them: a sentence, the source line, and notes. */
#pragma once

#include "runtime/exec/check/findings.h"

void wording_send(struct finding *finding);
