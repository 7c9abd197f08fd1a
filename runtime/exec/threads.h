#pragma once

/* From now on a worker is started as soon as its core is leased. */
void threads_start(void);
