/* Which daemon a program talks to. */
#pragma once

#include "client/lib/link.h"

struct kiln_search {
    const char *socket; /* The only one to try, or NULL. */
    bool may_start;     /* Start the user's own daemon if none answers. */
    /* The opening exchange. It is repeated with another daemon if one leaves in the middle. */
    int (*handshake)(struct kiln_link *link, void *data, struct kiln_failure *failure);
    void *data;
};

/* Connects a closed link and shakes hands. */
int kiln_find_daemon(const struct kiln_search *search, struct kiln_link *link,
                     struct kiln_failure *failure);
