#include "client/kctl/npy.h"

#include "client/kctl/cli.h"
#include "client/kctl/python_literal.h"
#include "client/kctl/scalar.h"

#include <errno.h>
#include <sys/stat.h>

static const char magic[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof magic - 1, MAX_HEADER_BYTES = 1 << 20, HEADER_ALIGNMENT = 64 };

/* How the file's data differs from the array's. */
struct storage {
    bool big_endian, fortran_order;
};

void npy_clear(struct npy *array)
{
    g_clear_pointer(&array->fields, g_free);
    g_clear_pointer(&array->data, g_free);
}

char *npy_dtype_name(const struct npy *array)
{
    if (array->kind == 'V')
        return g_strdup_printf("records of %zu bytes", array->item_size);
    if (array->kind == 'c')
        return g_strdup_printf("complex%zu", 8 * array->item_size);
    return g_strdup(scalar_like(array->kind, array->item_size)->dtype);
}

static char *read_header(FILE *file, GError **error)
{
    uint8_t start[MAGIC_BYTES + 2] = { 0 };
    if (fread(start, sizeof start, 1, file) != 1 || memcmp(start, magic, MAGIC_BYTES) != 0) {
        refuse(error, "%s",
               ferror(file)                      ? g_strerror(errno)
               : memcmp(start, "PK\3\4", 4) == 0 ? "it is a zip or .npz archive, not a .npy file"
                                                 : "it is not a .npy file");
        return NULL;
    }
    unsigned major = start[MAGIC_BYTES], minor = start[MAGIC_BYTES + 1];
    if (major < 1 || major > 3 || minor != 0) {
        refuse(error, "its format is %u.%u; only 1.0, 2.0 and 3.0 are known", major, minor);
        return NULL;
    }
    uint32_t length = 0;
    bool has_length = fread(&length, major == 1 ? 2 : 4, 1, file) == 1;
    if (length > MAX_HEADER_BYTES) {
        refuse(error, "its header of %u bytes is over the limit of %d", length, MAX_HEADER_BYTES);
        return NULL;
    }
    g_autofree char *text = g_malloc0(length + 1);
    if (!has_length || fread(text, 1, length, file) != length) {
        refuse(error, "it ends inside its header");
        return NULL;
    }
    if (major == 3)
        return g_steal_pointer(&text);
    return g_convert(text, length, "UTF-8", "ISO-8859-1", NULL, NULL, error);
}

static bool parse_type(const char *text, char *kind, size_t *size, bool *big_endian, GError **error)
{
    const char *letter = text + (text[0] && strchr("<>|=", text[0]));
    *kind = *letter;
    if (*kind == 'O')
        return refuse(error, "it holds pickled Python objects, not numbers");
    bool known = *kind && g_ascii_string_to_unsigned(letter + 1, 10, 0, INT32_MAX, size, NULL) &&
                 (*kind == 'V' || scalar_like(*kind, *size) ||
                  (*kind == 'c' && (*size == 8 || *size == 16)));
    if (!known)
        return refuse(error, "its dtype '%s' is none that a kernel can take", text);
    *big_endian = text[0] == '>' && *size > 1;
    return true;
}

static bool multiply_by_shape(json_t *shape, size_t *size, GError **error)
{
    if (!json_is_array(shape))
        return refuse(error, "its shape is not a tuple");
    size_t i;
    json_t *extent;
    json_array_foreach (shape, i, extent) {
        if (!json_is_integer(extent))
            return refuse(error, "its shape holds something other than whole numbers");
        if (!g_size_checked_mul(size, *size, json_integer_value(extent)))
            return refuse(error, "its shape needs more than 2^64 bytes");
    }
    return true;
}

static void append_shape(GString *text, const size_t *shape, size_t dimensions)
{
    g_string_append_c(text, '(');
    for (size_t i = 0; i < dimensions; i++)
        g_string_append_printf(text, "%s%zu", i ? ", " : "", shape[i]);
    g_string_append(text, dimensions == 1 ? ",)" : ")");
}

static bool parse_shape(json_t *shape, size_t *extents, size_t *size, GError **error)
{
    if (json_array_size(shape) > NPY_MAX_DIMENSIONS)
        return refuse(error, "it has %zu dimensions; the limit is %d", json_array_size(shape),
                      NPY_MAX_DIMENSIONS);
    for (size_t i = 0; i < json_array_size(shape); i++)
        extents[i] = json_integer_value(json_array_get(shape, i));
    return multiply_by_shape(shape, size, error);
}

/* Finds the size of a field's type or of a list of fields, and spells it again in `text`. */
static bool parse_fields(json_t *fields, size_t *ret_size, GString *text, GError **error)
{
    if (json_is_string(fields)) {
        char kind;
        bool big_endian = false;
        g_string_append_printf(text, "'%s'", json_string_value(fields));
        return parse_type(json_string_value(fields), &kind, ret_size, &big_endian, error) &&
               (!big_endian || refuse(error, "its records have big-endian fields; convert them "
                                             "with a.astype(a.dtype.newbyteorder('<'))"));
    }
    if (!json_is_array(fields))
        return refuse(error, "its header gives no valid dtype");

    *ret_size = 0;
    g_string_append_c(text, '[');
    for (size_t i = 0; i < json_array_size(fields); i++) {
        json_t *field = json_array_get(fields, i), *shape = json_array_get(field, 2);
        json_t *name = json_array_get(field, 0);
        if (json_is_array(name)) /* A title, then the name. */
            name = json_array_get(name, 1);
        if (!json_is_string(name))
            return refuse(error, "field %zu of its records has no name", i + 1);
        const char *spelling = json_string_value(name);
        char quote = strchr(spelling, '\'') && !strchr(spelling, '"') ? '"' : '\'';
        g_string_append_printf(text, "%s(%c%s%c, ", i ? ", " : "", quote, spelling, quote);

        size_t size = 0, extents[NPY_MAX_DIMENSIONS];
        if (!parse_fields(json_array_get(field, 1), &size, text, error) ||
            (shape && !parse_shape(shape, extents, &size, error)))
            return false;
        if (shape)
            append_shape(g_string_append(text, ", "), extents, json_array_size(shape));
        g_string_append_c(text, ')');
        if (!g_size_checked_add(ret_size, *ret_size, size))
            return refuse(error, "its records need more than 2^64 bytes");
    }
    g_string_append_c(text, ']');
    return true;
}

static bool parse_header(const char *text, struct npy *array, struct storage *storage,
                         GError **error)
{
    g_autoptr(json_t) header = python_literal_parse(text);
    json_t *type, *shape;
    int fortran_order;
    if (json_unpack(header, "{s:o, s:b, s:o}", "descr", &type, "fortran_order", &fortran_order,
                    "shape", &shape) != 0)
        return refuse(error, "its header is not a dict of descr, fortran_order and shape");
    storage->fortran_order = fortran_order;

    if (json_is_string(type)) {
        if (!parse_type(json_string_value(type), &array->kind, &array->item_size,
                        &storage->big_endian, error))
            return false;
    } else {
        GString *fields = g_string_new(NULL);
        bool valid = parse_fields(type, &array->item_size, fields, error);
        array->kind = 'V';
        array->fields = g_string_free(fields, FALSE);
        if (!valid)
            return false;
    }
    array->size = array->item_size;
    array->dimensions = json_array_size(shape);
    return parse_shape(shape, array->shape, &array->size, error);
}

static uint8_t *allocate(size_t size, GError **error)
{
    uint8_t *data = g_try_malloc(MAX(size, 1));
    if (!data)
        refuse(error, "there is no memory for its %zu bytes", size);
    return data;
}

static bool read_data(FILE *file, struct npy *array, GError **error)
{
    struct stat status;
    size_t present = array->size;
    if (fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode))
        present = status.st_size - ftello(file);
    if (present == array->size) {
        array->data = allocate(array->size, error);
        if (!array->data)
            return false;
        present = fread(array->data, 1, array->size, file);
    }
    if (ferror(file))
        return refuse(error, "%s", g_strerror(errno));
    if (present != array->size)
        return refuse(error, "%s: its header promises %zu bytes of data, and there are %zu",
                      present < array->size ? "it is truncated" : "it holds more than one array",
                      array->size, present);
    return true;
}

static void swap_bytes(struct npy *array)
{
    size_t width = array->kind == 'c' ? array->item_size / 2 : array->item_size;
    for (uint8_t *word = array->data; word < array->data + array->size; word += width) {
        for (size_t i = 0; i < width / 2; i++) {
            uint8_t byte = word[i];
            word[i] = word[width - 1 - i];
            word[width - 1 - i] = byte;
        }
    }
}

static bool convert_to_c_order(struct npy *array, GError **error)
{
    uint8_t *ordered = allocate(array->size, error);
    if (!ordered)
        return false;
    size_t strides[NPY_MAX_DIMENSIONS], index[NPY_MAX_DIMENSIONS] = { 0 };
    for (unsigned i = 0; i < array->dimensions; i++)
        strides[i] = i ? strides[i - 1] * array->shape[i - 1] : array->item_size;

    for (size_t to = 0, from = 0; to < array->size; to += array->item_size) {
        memcpy(ordered + to, array->data + from, array->item_size);
        for (unsigned i = array->dimensions; i-- > 0;) {
            from += strides[i];
            if (++index[i] < array->shape[i])
                break;
            from -= strides[i] * index[i];
            index[i] = 0;
        }
    }
    g_free(array->data);
    array->data = ordered;
    return true;
}

static bool read_array(FILE *file, struct npy *array, GError **error)
{
    struct storage storage = { 0 };
    g_autofree char *header = read_header(file, error);
    if (!header || !parse_header(header, array, &storage, error) || !read_data(file, array, error))
        return false;
    if (storage.big_endian && array->kind != 'V')
        swap_bytes(array);
    return !storage.fortran_order || convert_to_c_order(array, error);
}

bool npy_load(const char *path, struct npy *ret, GError **error)
{
    g_autoptr(FILE) file = fopen(path, "re");
    if (file ? read_array(file, ret, error) : refuse(error, "%s", g_strerror(errno)))
        return true;
    g_prefix_error(error, "cannot load %s: ", path);
    return false;
}

bool npy_save(const char *path, const struct npy *array, GError **error)
{
    g_autoptr(GString) header = g_string_new("{'descr': ");
    if (array->fields)
        g_string_append(header, array->fields);
    else
        g_string_append_printf(header, "'%c%c%zu'",
                               array->kind == 'V' || array->item_size == 1 ? '|' : '<', array->kind,
                               array->item_size);
    append_shape(g_string_append(header, ", 'fortran_order': False, 'shape': "), array->shape,
                 array->dimensions);
    g_string_append(header, ", }");

    bool oldest = g_str_is_ascii(header->str) && header->len < UINT16_MAX - HEADER_ALIGNMENT;
    size_t length_bytes = oldest ? 2 : 4;
    while ((MAGIC_BYTES + 2 + length_bytes + header->len + 1) % HEADER_ALIGNMENT)
        g_string_append_c(header, ' ');
    g_string_append_c(header, '\n');

    uint32_t length = header->len;
    g_autoptr(GString) file = g_string_new(magic);
    g_string_append_len(file, oldest ? "\1\0" : "\3\0", 2);
    g_string_append_len(file, (const char *)&length, (gssize)length_bytes);
    g_string_append(file, header->str);
    g_string_append_len(file, (const char *)array->data, (gssize)array->size);
    return write_file(path, file->str, file->len, error);
}
