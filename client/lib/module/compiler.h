/* Runs kiln-compile, unless the cache has its answer. */
#pragma once

#include "client/lib/module/cache.h"
#include "kiln.h"
#include "proto/cleanup.h"

/* On success the reply holds what the request asked for. If the compiler itself dies, as opposed to
 * refusing its input, the result is KILN_ERROR_BUILD and `*ret_crashed` is set. */
kiln_code kiln_ask_compiler(const Kiln__CompileRequest *request, XXH128_hash_t key,
                            Kiln__CompileReply **ret, bool *ret_crashed);

static inline void kiln_reply_free(Kiln__CompileReply *reply)
{
    kiln__compile_reply__free_unpacked(reply, NULL);
}
KILN_DEFINE_AUTO(kiln_reply, Kiln__CompileReply, kiln_reply_free)
