/* Source locations and names as a kernel's author knows them. */
#pragma once

#include "runtime/compiler/llvm.h"

/* What debug information calls the folder of Kiln's own headers. */
#define KILN_HEADER_FOLDER "<kiln>"

/* Whether it is one of Kiln's, SYCL's or the system's headers, or a part of Numba. */
bool kiln_is_library_file(const char *file);

/* The location of `instruction` or, if that is in an inlined function from a library file,
 * of the call in the user's own code. NULL if it has none. */
LLVMMetadataRef kiln_user_location(LLVMValueRef instruction);

const char *kiln_location_file(LLVMMetadataRef location);

/* "FILE:LINE:COLUMN: ", or "" if `instruction` is NULL or has no line. */
char *kiln_place_text(LLVMValueRef instruction);

/* A C++ symbol as it is written, with any parameters; any other symbol as it is. */
char *kiln_demangle(const char *symbol);

/* The same without a function's result and parameters. */
char *kiln_written_name(const char *symbol);
