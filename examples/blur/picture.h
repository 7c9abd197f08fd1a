/* Pictures as 8-bit RGBA rows with no gap between them. */
#pragma once

#include <gdk-pixbuf/gdk-pixbuf.h>
#include <stdbool.h>

/* Reads a PNG or JPEG of any colour type, turned upright as its EXIF data says. */
GdkPixbuf *picture_load(const char *path, GError **error);

/* Writes a PNG or a JPEG, as the name ends. */
bool picture_save(GdkPixbuf *picture, const char *path, GError **error);

/* Draws coloured discs on a chessboard: sharp edges, on which a blur shows well. */
GdkPixbuf *picture_draw_sample(void);
