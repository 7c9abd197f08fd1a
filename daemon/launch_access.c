#include "daemon/launch_access.h"

static bool is_pointer(const Kiln__Argument *argument)
{
    return argument->kind_case == KILN__ARGUMENT__KIND_BUFFER ||
           (argument->kind_case == KILN__ARGUMENT__KIND_ADDRESS && argument->address);
}

size_t launch_access_count(const Kiln__Launch *launch)
{
    size_t count = launch->globals != 0;
    for (size_t i = 0; i < launch->n_arguments; i++)
        count += is_pointer(launch->arguments[i]);
    return count;
}

static void add(struct accesses *accesses, const struct memory *memory, struct buffer *buffer,
                struct span span, Kiln__Use reads, Kiln__Use writes)
{
    if (!buffer || buffer->freed)
        return;
    if (span.size == 0 || span.offset > buffer->size || span.size > buffer->size - span.offset)
        span = (struct span){ 0, buffer->size };
    unsigned flags = (memory->lasting_marks && reads != KILN__USE__USE_NEVER ? ACCESS_READS : 0) |
                     (writes != KILN__USE__USE_NEVER ? ACCESS_MAY_WRITE : 0) |
                     (writes == KILN__USE__USE_SEEN ? ACCESS_RENEWS : 0);
    accesses_add(accesses, buffer, span, flags | ACCESS_SPARES_PADDING);
}

/* Where kernels are given only buffers, a pointer from memory is taken for an argument if the
 * kernel may have put one there. Otherwise an earlier launch has stored it. */
static bool follows_stored_pointer(const Kiln__Manifest *manifest)
{
    if (manifest->writes_elsewhere != KILN__USE__USE_SEEN)
        return false;
    for (size_t i = 0; i < manifest->n_parameters; i++)
        if (manifest->parameters[i]->writes == KILN__USE__USE_POSSIBLE)
            return false;
    return true;
}

void launch_add_accesses(struct accesses *accesses, const struct memory *memory,
                         const Kiln__Launch *launch, const Kiln__Manifest *manifest)
{
    static const Kiln__Manifest unknown_kernel = KILN__MANIFEST__INIT;
    static const Kiln__Parameter unknown_parameter = KILN__PARAMETER__INIT;
    manifest = manifest ?: &unknown_kernel;
    bool strays = manifest->writes_elsewhere != KILN__USE__USE_NEVER;
    for (size_t i = 0; i < launch->n_arguments; i++) {
        const Kiln__Argument *argument = launch->arguments[i];
        if (!is_pointer(argument))
            continue;
        const Kiln__Parameter *parameter = launch->n_arguments == manifest->n_parameters
                                               ? manifest->parameters[i]
                                               : &unknown_parameter;
        bool named = argument->kind_case == KILN__ARGUMENT__KIND_BUFFER;
        struct buffer *buffer = named ? memory_held_buffer(memory, argument->buffer)
                                      : memory_buffer_at(memory, argument->address);
        /* An address outside all buffers may be meant to be offset into one. */
        strays |= !named && !buffer && parameter->writes != KILN__USE__USE_NEVER;
        add(accesses, memory, buffer, (struct span){ argument->offset, named ? argument->size : 0 },
            parameter->reads, parameter->writes);
    }
    if (launch->globals)
        add(accesses, memory, memory_held_buffer(memory, launch->globals), (struct span){ 0 },
            manifest->reads_globals, manifest->writes_globals);
    if (strays && (!memory->named_buffers_only || follows_stored_pointer(manifest)))
        accesses->reach = memory->last_id;
}
