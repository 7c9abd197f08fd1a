/* Measures what executors take, since hostile code in one would not say. */
#pragma once

struct server;

/* Pauses those that run beyond their leases, and kills one that takes its user past the quota for
 * working memory. */
void audit_executors(struct server *server);
