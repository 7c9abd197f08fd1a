/* Commands whose work is the client's, while the daemon holds their stream. */
#pragma once

#include "client/lib/stream.h"

/* Submits `step`, whose tag it fills in. `function` runs once on the stream's thread, unless this
 * fails. With `own`, it is the library's, and reports its failure. */
kiln_code kiln_step_submit(kiln_stream *stream, const Kiln__Command *step,
                           kiln_host_function *function, void *data, bool own);

/* Drains, and if that brings no error runs the library's `function` on this thread. */
kiln_code kiln_step_run(kiln_stream *stream, const Kiln__Command *step,
                        kiln_host_function *function, void *data);
