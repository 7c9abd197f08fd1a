#include "picture.h"

#include <math.h>
#include <string.h>

enum { SAMPLE_WIDTH = 1920, SAMPLE_HEIGHT = 1080, SQUARE = 60, DISC_CELL = 6 * SQUARE };

/* gdk-pixbuf makes up the rest of such a picture. The search for the end marker starts at the
 * first scan, since a segment before that may hold a thumbnail with an end of its own. */
static bool is_cut_jpeg(const guint8 *bytes, size_t size)
{
    enum { MARK = 0xff, START_OF_IMAGE = 0xd8, END_OF_IMAGE = 0xd9, START_OF_SCAN = 0xda };
    if (size < 2 || bytes[0] != MARK || bytes[1] != START_OF_IMAGE)
        return false;
    size_t at = 2;
    while (at + 4 <= size && bytes[at] == MARK && bytes[at + 1] != START_OF_SCAN)
        at += bytes[at + 1] == MARK ? 1 : 2 + (bytes[at + 2] << 8 | bytes[at + 3]);
    return at >= size || !memmem(bytes + at, size - at, (guint8[]){ MARK, END_OF_IMAGE }, 2);
}

GdkPixbuf *picture_load(const char *path, GError **error)
{
    g_autoptr(GdkPixbuf) stored = gdk_pixbuf_new_from_file(path, error);
    g_autofree char *bytes = NULL;
    size_t size;
    if (!stored || !g_file_get_contents(path, &bytes, &size, error))
        return NULL;
    if (is_cut_jpeg((guint8 *)bytes, size)) {
        g_set_error(error, GDK_PIXBUF_ERROR, GDK_PIXBUF_ERROR_CORRUPT_IMAGE,
                    "%s is cut short: the picture has no end", path);
        return NULL;
    }
    g_autoptr(GdkPixbuf) upright = gdk_pixbuf_apply_embedded_orientation(stored);
    GdkPixbuf *picture = upright ? gdk_pixbuf_add_alpha(upright, FALSE, 0, 0, 0) : NULL;
    if (!picture)
        g_set_error(error, GDK_PIXBUF_ERROR, GDK_PIXBUF_ERROR_INSUFFICIENT_MEMORY,
                    "there is no memory for the pixels of %s", path);
    return picture;
}

bool picture_save(GdkPixbuf *picture, const char *path, GError **error)
{
    if (g_regex_match_simple("\\.jpe?g$", path, G_REGEX_CASELESS, 0))
        return gdk_pixbuf_save(picture, path, "jpeg", error, "quality", "95", NULL);
    if (g_regex_match_simple("\\.png$", path, G_REGEX_CASELESS, 0))
        return gdk_pixbuf_save(picture, path, "png", error, NULL);
    g_set_error(error, GDK_PIXBUF_ERROR, GDK_PIXBUF_ERROR_UNKNOWN_TYPE,
                "cannot write %s: its name must end in .png or .jpg", path);
    return false;
}

static guint32 sample_colour(int x, int y)
{
    static const guint32 discs[] = { 0xd9480f, 0xf59f00, 0x2b8a3e, 0x1971c2, 0x862e9c };
    int column = (x + DISC_CELL - SQUARE) / DISC_CELL, row = y / DISC_CELL;
    double distance = hypot(x - SQUARE - (column - 0.5) * DISC_CELL, y - (row + 0.5) * DISC_CELL);
    if (distance < 2 * SQUARE && (int)(distance / (8 + 8 * row)) % 2 == 0)
        return discs[(column + 2 * row) % G_N_ELEMENTS(discs)];
    return distance < 2 * SQUARE || (x / SQUARE + y / SQUARE) % 2 ? 0xf8f9fa : 0x343a40;
}

GdkPixbuf *picture_draw_sample(void)
{
    GdkPixbuf *picture = gdk_pixbuf_new(GDK_COLORSPACE_RGB, TRUE, 8, SAMPLE_WIDTH, SAMPLE_HEIGHT);
    guint32 *pixels = (guint32 *)gdk_pixbuf_get_pixels(picture);
    for (int y = 0; y < SAMPLE_HEIGHT; y++)
        for (int x = 0; x < SAMPLE_WIDTH; x++)
            *pixels++ = GUINT32_TO_BE(sample_colour(x, y) << 8 | 0xff);
    return picture;
}
