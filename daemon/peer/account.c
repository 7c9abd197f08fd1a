#include "daemon/peer/account.h"

#include <inttypes.h>

int account_check_queue(const struct account *account, uint64_t bytes, const char *what,
                        struct kiln_failure *failure)
{
    if (account->used.queue_bytes + bytes <= account->quota->queue_bytes)
        return 0;
    return KILN_FAIL(failure, LIMIT,
                     "%s of %" PRIu64 " bytes is over the quota: the user's commands, events and "
                     "variants take %" PRIu64 " of %" PRIu64 " bytes",
                     what, bytes, account->used.queue_bytes, account->quota->queue_bytes);
}

int account_check_reserve(const struct account *account, struct kiln_failure *failure)
{
    uint64_t quota = account->quota->queue_bytes;
    if (account->used.queue_bytes <= quota + MAX(quota / 4, KILN_MIB))
        return 0;
    return KILN_FAIL(failure, LIMIT,
                     "the user's commands, events and variants take %" PRIu64
                     " bytes, far over the quota of %" PRIu64,
                     account->used.queue_bytes, quota);
}

struct account *account_of(GHashTable *accounts, uid_t uid, const struct usage *quota)
{
    struct account *account = g_hash_table_lookup(accounts, &(uint64_t){ uid });
    if (!account) {
        account = g_new(struct account, 1);
        *account = (struct account){ .uid = uid, .quota = quota };
        g_hash_table_insert(accounts, &account->uid, account);
    }
    return account;
}
