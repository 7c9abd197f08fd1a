/* Turns the daemon's status into text for people: what `status` and `top` share. */
#pragma once

#include "client/kctl/cli.h"
#include "client/kctl/json.h"

enum style { STYLE_PLAIN = 0, STYLE_BOLD = 1, STYLE_RED = 31, STYLE_GREEN = 32 };

typedef struct view {
    json_t *status;
    GString *out;
    GPtrArray *texts; /* What the functions below returned. */
    bool styled;
} view_t;

/* Asks the daemon. On failure the cause is in kiln_last_report(). */
bool view_open(struct view *view, const char *socket);
void view_clear(struct view *view);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(view_t, view_clear)

/* Appends text, in which only a newline keeps any power over the terminal. */
void show(struct view *view, enum style style, const char *format, ...) G_GNUC_PRINTF(3, 4);

const char *view_text(struct view *view, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *view_bytes(struct view *view, long long bytes);
const char *view_duration(struct view *view, double seconds);
const char *view_time(struct view *view, double time, const char *format);
const char *view_user(struct view *view, const json_t *owner);
/* A `state` as words: "waiting for cores". */
const char *view_state(struct view *view, const json_t *object);
/* Who holds a core, and for what. */
const char *view_holder(struct view *view, const json_t *core);
/* "FILE:LINE:COLUMN: KIND: sentence", with each line after the first indented. */
const char *view_message(struct view *view, const json_t *message, const char *kind, int indent);

size_t count_in_state(const json_t *list, const char *state);
