/* A fixture whose context keeps the checker's findings. */
#pragma once

#include "tests/support/fixture.h"

#include <glib.h>

void start_with_findings(void);
void forget_findings(void);

/* All of them, as they would be printed. */
const char *found_text(void);

/* "LINE: KIND\n" for each line with a finding or the other side of a race, in order. */
char *found_lines(void);
