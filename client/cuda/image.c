#include "client/cuda/image.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MODULE_MAGIC "KILNMOD"

/* As text, an image is this line, the directives that some programs look for, and a last comment
 * with two hexadecimal digits for each byte. */
#define TEXT_MAGIC "// Device code for Kiln\n"
#define TEXT_DIGITS "\n// image "
#define TEXT_START TEXT_MAGIC ".version 8.0\n.target sm_%u\n.address_size 64" TEXT_DIGITS

static char *as_text(const char *image, size_t size, unsigned architecture, size_t *ret_size)
{
    static const char digits[] = "0123456789abcdef";
    size_t start_room = sizeof TEXT_START + sizeof "4294967295";
    char *text = malloc(start_room + 2 * size + 2);
    if (!text)
        return NULL;
    char *at = text + snprintf(text, start_room, TEXT_START, architecture);
    for (size_t i = 0; i < size; i++) {
        *at++ = digits[(unsigned char)image[i] >> 4];
        *at++ = digits[image[i] & 15];
    }
    *ret_size = stpcpy(at, "\n") - text;
    return text;
}

char *image_write(const kiln_module *module, const struct image_recipe *recipe, size_t *ret_size)
{
    const kiln_module_info *info = kiln_module_describe(module);
    struct kiln_image_header header = { KILN_IMAGE_MAGIC, info->byte_count, recipe->architecture,
                                        .alias_bytes = recipe->alias_bytes };
    (void)snprintf(header.tag, sizeof header.tag, "%s", recipe->tag ?: "");
    size_t size = sizeof header + info->byte_count + recipe->alias_bytes;
    char *image = calloc(size + 1, 1);
    if (!image)
        return NULL;
    char *end = mempcpy(mempcpy(image, &header, sizeof header), info->bytes, info->byte_count);
    if (recipe->aliases)
        memcpy(end, recipe->aliases, recipe->alias_bytes);
    if (!recipe->as_text) {
        *ret_size = size;
        return image;
    }
    char *text = as_text(image, size, recipe->architecture, ret_size);
    free(image);
    return text;
}

static bool starts_with(const char *data, size_t size, const char *magic)
{
    return size >= strlen(magic) && strncmp(data, magic, strlen(magic)) == 0;
}

static enum image_outcome open_binary(const char *data, size_t size, kiln_module **ret,
                                      unsigned *ret_architecture)
{
    struct kiln_image_header header = { .module_bytes = size };
    if (starts_with(data, size, KILN_IMAGE_MAGIC)) {
        if (size >= sizeof header)
            memcpy(&header, data, sizeof header);
        if (size < sizeof header || header.module_bytes > size - sizeof header)
            return IMAGE_CUT_SHORT;
        data += sizeof header;
    } else if (!starts_with(data, size, MODULE_MAGIC)) {
        return IMAGE_FOREIGN;
    } else if (size == IMAGE_SIZE_UNKNOWN) {
        return IMAGE_UNSIZED;
    }
    kiln_code failure = kiln_module_open(data, header.module_bytes, ret);
    if (failure)
        return failure == KILN_ERROR_NO_MEMORY ? IMAGE_NO_MEMORY : IMAGE_DAMAGED;
    *ret_architecture = header.architecture;
    return IMAGE_OPENED;
}

static int digit_value(char digit)
{
    return digit >= '0' && digit <= '9'   ? digit - '0'
           : digit >= 'a' && digit <= 'f' ? digit - 'a' + 10
                                          : -1;
}

enum image_outcome image_open(const void *data, size_t size, kiln_module **ret,
                              unsigned *ret_architecture)
{
    const char *text = data;
    if (!starts_with(text, size, TEXT_MAGIC))
        return open_binary(data, size, ret, ret_architecture);
    const char *end = text + (size == IMAGE_SIZE_UNKNOWN ? strlen(text) : size);
    const char *at = memmem(text, end - text, TEXT_DIGITS, strlen(TEXT_DIGITS));
    at = at ? at + strlen(TEXT_DIGITS) : end;
    char *image = malloc((end - at) / 2 + 1);
    if (!image)
        return IMAGE_NO_MEMORY;
    size_t count = 0;
    for (; end - at >= 2 && digit_value(at[0]) >= 0 && digit_value(at[1]) >= 0; at += 2)
        image[count++] = (char)(digit_value(at[0]) << 4 | digit_value(at[1]));
    enum image_outcome outcome = open_binary(image, count, ret, ret_architecture);
    free(image);
    return outcome == IMAGE_FOREIGN ? IMAGE_CUT_SHORT : outcome;
}

bool image_is_ptx(const void *data, size_t size, const char *name, kiln_source *ret)
{
    size_t length = size == IMAGE_SIZE_UNKNOWN ? strlen(data) : strnlen(data, size);
    *ret = (kiln_source){ sizeof *ret, KILN_LANGUAGE_PTX, .path = name, .text = data,
                          .length = length };
    return memmem(data, length, ".version", strlen(".version"));
}
