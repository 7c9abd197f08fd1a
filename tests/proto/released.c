/* released-fields.txt lists all of kiln.proto that clients may rely on. Lines are only ever added.
 */
#include "proto/kiln.pb-c.h"
#include "tests/support/fixture.h"

#include <glib.h>

TestSuite(released, .timeout = 60);

static const char *type_name(const ProtobufCFieldDescriptor *field)
{
    static const char *const scalars[] = {
        "int32",  "sint32",  "sfixed32", "int64",  "sint64", "sfixed64", "uint32", "fixed32",
        "uint64", "fixed64", "float",    "double", "bool",   "enum",     "string", "bytes",
    };
    if (field->type == PROTOBUF_C_TYPE_MESSAGE)
        return ((const ProtobufCMessageDescriptor *)field->descriptor)->name;
    if (field->type == PROTOBUF_C_TYPE_ENUM)
        return ((const ProtobufCEnumDescriptor *)field->descriptor)->name;
    return scalars[field->type];
}

static void list_enum(GHashTable *lines, const ProtobufCEnumDescriptor *type)
{
    for (unsigned i = 0; i < type->n_values; i++)
        g_hash_table_add(lines, g_strdup_printf("%s.%s = %d", type->name, type->values[i].name,
                                                type->values[i].value));
}

/* No message holds itself, so this ends. */
static void list_message(GHashTable *lines, const ProtobufCMessageDescriptor *type)
{
    for (const ProtobufCFieldDescriptor *field = type->fields;
         field < type->fields + type->n_fields; field++) {
        const char *label = field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF  ? "oneof "
                            : field->label == PROTOBUF_C_LABEL_REPEATED ? "repeated "
                                                                        : "";
        g_hash_table_add(lines, g_strdup_printf("%s.%s = %u %s%s", type->name, field->name,
                                                field->id, label, type_name(field)));
        if (field->type == PROTOBUF_C_TYPE_MESSAGE)
            list_message(lines, field->descriptor);
        else if (field->type == PROTOBUF_C_TYPE_ENUM)
            list_enum(lines, field->descriptor);
    }
}

Test(released, no_field_disappears_or_changes_and_each_new_one_is_listed)
{
    g_autoptr(GHashTable) present = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    list_message(present, &kiln__request__descriptor);
    list_message(present, &kiln__reply__descriptor);
    list_message(present, &kiln__variant__descriptor);

    g_autofree char *text = NULL;
    cr_assert(
        g_file_get_contents(source_path("tests/proto/released-fields.txt"), &text, NULL, NULL));
    g_auto(GStrv) released = g_strsplit(g_strchomp(text), "\n", -1);
    for (char **line = released; *line; line++)
        cr_expect(g_hash_table_remove(present, *line), "kiln.proto has lost: %s", *line);
    g_autofree const char **added = (const char **)g_hash_table_get_keys_as_array(present, NULL);
    for (const char **line = added; *line; line++)
        cr_expect_fail("released-fields.txt lacks: %s", *line);
}
