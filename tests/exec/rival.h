/* A second client, which keeps the pool busy until it is stopped. */
#pragma once

struct rival;

/* Returns once its first kernel has run. */
struct rival *rival_start(void);
void rival_stop(struct rival *rival);
