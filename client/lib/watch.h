/* Tells which pages of the program's memory have not been written since some moment. Linux 6.7 and
 * later note the first write to a page themselves: the program gets no signal, its system calls
 * work as before, and its mappings keep their content and their protection. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zero watches nothing. */
struct kiln_watch {
    uint8_t *start, *end;
    struct kiln_watch *prev, *next;
};

/* From now on, watches the whole pages among these bytes. It watches nothing where Linux cannot,
 * where another watch has some of them, or where a device might write them unseen. */
void kiln_watch_restart(struct kiln_watch *watch, uint8_t *start, size_t bytes);
void kiln_watch_stop(struct kiln_watch *watch);

typedef void kiln_stretch_function(void *data, uint8_t *start, size_t bytes);

/* Calls `function` for each stretch of these bytes that is not known to be unwritten. */
void kiln_watch_visit(const struct kiln_watch *watch, uint8_t *start, size_t bytes,
                      kiln_stretch_function *function, void *data);
