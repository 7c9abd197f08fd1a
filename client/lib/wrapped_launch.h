#pragma once

#include "client/lib/stream.h"

/* Submits a launch of which some `arguments`, one for each parameter of the manifest, are buffers
 * that wrap the program's memory. It may change the message's. */
kiln_code kiln_submit_wrapped_launch(kiln_stream *stream, Kiln__Command *command, bool noisy,
                                     const kiln_argument *arguments,
                                     const Kiln__Manifest *manifest);
