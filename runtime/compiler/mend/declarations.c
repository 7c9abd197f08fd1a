/* Declarations that clang refuses, each known by its message. A `#line` may have misled that, so
 * the text at the place must fit too. */
#include "runtime/compiler/mend/mend.h"

#define BRACKETS "(?<brackets>\\s*\\[(?:[^][]++|(?&brackets))*+\\])"
#define DIAGNOSTIC(words) " _Pragma(\"clang diagnostic " words "\") "
#define IN_ANY_STANDARD(code)                                                                      \
    DIAGNOSTIC("push") DIAGNOSTIC("ignored \\\"-Weverything\\\"") code DIAGNOSTIC("pop")

static const char *text_at(const struct mend_place *place)
{
    return place->file->text->str + place->offset;
}

/* The groups of a pattern that matches right at the place, or NULL. */
static GStrv match_at(const struct mend_place *place, const char *pattern)
{
    g_autofree char *anchored = g_strconcat("\\G", pattern, NULL);
    g_autoptr(GMatchInfo) match = mend_match(anchored, place->file->text->str, place->offset);
    return g_match_info_matches(match) ? g_match_info_fetch_all(match) : NULL;
}

static const char *statement_start(const struct mend_place *place)
{
    g_autofree char *before = g_strndup(place->file->text->str, place->offset);
    int start = 0;
    FOR_EACH_MATCH (match, OUTSIDE_LITERALS "[;{}]", before)
        g_match_info_fetch_pos(match, 0, NULL, &start);
    return place->file->text->str + start;
}

/* The last match of a pattern between the statement's start and the place, or NULL. */
static const char *find_before(const struct mend_place *place, const char *pattern)
{
    const char *start = statement_start(place), *found = NULL;
    g_autofree char *head = g_strndup(start, text_at(place) - start);
    g_autofree char *in_code = g_strconcat(OUTSIDE_LITERALS, pattern, NULL);
    FOR_EACH_MATCH (match, in_code, head) {
        int offset;
        g_match_info_fetch_pos(match, 0, &offset, NULL);
        found = start + offset;
    }
    return found;
}

/*   extern __shared__ Scratch scratch;
 *
 * becomes a device variable in a section that extern_shared.c knows. A macro without the `extern`
 * stays, since other shared variables may use it too. */
static void mend_extern_shared(const struct mend_place *places, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_auto(GStrv) words = match_at(&places[i], "__shared__\\b(?:[\\w\\h]*\\bextern\\b)?");
        if (words && (i == 0 || g_str_has_suffix(words[0], "extern") ||
                      find_before(&places[i], "\\bextern\\b[^#]*\\z")))
            mend_edit(places[i].file, places[i].offset, places[i].offset + strlen("__shared__"),
                      "__attribute__((device, section(\"" KILN_EXTERN_SHARED_SECTION "\")))");
    }
}

/* nvcc runs no constructor of a shared variable, and a union runs none of its member's.
 *
 *   before:  __shared__ Best best[32];
 *   after:   struct T { Best best[32]; };
 *            union alignas(T) U { struct { decltype(T::best) it; } one; U() {} ~U() {} };
 *            __shared__ U renamed_best;
 *            static auto &[best] = renamed_best.one;
 *
 * Unlike a reference, a structured binding has the member's own type for decltype.
 * extern_shared.c gives the variable its own symbol back, which other files may name. */
static void mend_shared_constructor(const struct mend_place *places, size_t count)
{
    (void)count;
    g_auto(GStrv) rest =
        match_at(places, "\\w+" BRACKETS "*(?:\\s*,[\\s*]*\\w+(?&brackets)*)*\\s*;");
    const char *start =
        find_before(places, "^\\h*#\\N*(*SKIP)(*FAIL)|(?:\\b\\w+(?:::\\w+|<[^;]*?>)*\\s+|"
                            "\\b(?:__align__|alignas)\\([^;]*?\\)\\s*)*\\b__shared__\\b");
    if (!rest || !start || find_before(places, "__kiln_union_|,[^<>]*\\z"))
        return;
    struct kiln_mended_file *file = places->file;
    const char *text = file->text->str;
    size_t end = places->offset + strlen(rest[0]);

    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH_MATCH (match, BRACKETS "(*SKIP)(*FAIL)|\\w+", rest[0])
        g_ptr_array_add(names, g_match_info_fetch(match, 0));
    g_autoptr(GString) member = g_string_new_len(start, text + end - start);
    g_string_replace(member, "__shared__", "", 1);
    g_string_replace(member, "__device__", "", 1);
    const char *storage = g_string_replace(member, "static ", "", 1) ? "static " : "";
    g_autofree char *all = g_strconcat("__kiln_struct_", names->pdata[0], NULL);
    g_autoptr(GString) mended = g_string_new(NULL);
    g_string_printf(mended, "struct %s { %s };", all, member->str);
    for (unsigned i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *type = g_strconcat("__kiln_union_", name, NULL);
        g_autofree char *variable = g_strconcat(KILN_RENAMED_PREFIX, name, NULL);
        g_string_append_printf(
            mended,
            " union alignas(%s) %s { struct { decltype(%s::%s) it; } one;"
            " __device__ %s() {} __device__ ~%s() {} }; %s__shared__ %s %s; " IN_ANY_STANDARD(
                "static __attribute__((unused)) auto &[%s] = %s.one;"),
            all, type, all, name, type, type, storage, type, variable, name, variable);
    }
    mend_edit(file, start - text, end, "%s", mended->str);
}

/* GCC's `int sums[n] = { 0 }`. A further declarator clears the array, unless it has constructors.
 */
static void mend_variable_array(const struct mend_place *places, size_t count)
{
    (void)count;
    const char *array = find_before(places, "\\b\\w+(?=" BRACKETS "*\\s*\\[[^]]*\\z)");
    if (!array)
        return;
    struct mend_place name = { places->file, array - places->file->text->str };
    g_auto(GStrv) parts =
        match_at(&name, "((\\w+)" BRACKETS
                        "+)\\h*=?\\h*\\{[{ ]*(?:0[0.fFuUlL]*|false|NULL|nullptr)?[}, ]*\\}");
    if (parts)
        mend_edit(name.file, name.offset + strlen(parts[1]), name.offset + strlen(parts[0]),
                  ", *%s_cleared __attribute__((unused)) = (decltype(%s_cleared))__builtin_memset("
                  "%s, 0, sizeof %s * sizeof(char[__is_trivial(__remove_pointer(decltype("
                  "%s_cleared))) ? 1 : -1]))",
                  parts[2], parts[2], parts[2], parts[2], parts[2]);
}

static const char *declared_qualifiers(const struct mend_place *places, size_t count)
{
    if (strstr(places->sentence, "cannot overload __global__"))
        return "__global__";
    if (strstr(places->sentence, "cannot overload __host__ __device__"))
        return "__host__ __device__";
    /* clang does not say where a member template is declared. */
    if (g_str_has_prefix(places->sentence, "out-of-line"))
        return "__device__";
    for (size_t i = 1; i < count; i++)
        if (strstr(places[i].sentence, "target attributes do not match"))
            return find_before(&places[i], "__global__")      ? "__global__"
                   : find_before(&places[i], "__host__|HOST") ? "__host__ __device__"
                                                              : "__device__";
    return NULL;
}

/* To nvcc, a definition or an instantiation has the qualifiers of its declaration. */
static void mend_qualifiers(const struct mend_place *places, size_t count)
{
    const char *qualifiers = declared_qualifiers(places, count);
    const char *scope =
        find_before(places, "(?:\\b\\w+\\s*(?<list><(?:[^<>]++|(?&list))*+>)?\\s*::\\s*)+\\z");
    size_t start = scope ? (size_t)(scope - places->file->text->str) : places->offset;
    g_auto(GStrv) name = match_at(places, "(?:operator\\b|\\w+\\s*[(<])");
    if (qualifiers && name && !find_before(places, "__device__|__global__|DEVICE"))
        mend_edit(places->file, start, start, "%s ", qualifiers);
}

void mend_declaration(const struct mend_place *places, size_t count)
{
    static const struct {
        const char *sentence;
        void (*mend)(const struct mend_place *places, size_t count);
    } kinds[] = {
        { "__shared__ variable * cannot be 'extern'", mend_extern_shared },
        { "initialization is not supported for __shared__*", mend_shared_constructor },
        { "variable-sized object may not be initialized", mend_variable_array },
        { "out-of-line definition of * does not match*", mend_qualifiers },
        { "__host__ function * cannot overload *", mend_qualifiers },
        { "explicit instantiation of * does not refer to*", mend_qualifiers },
        { "no function template matches*", mend_qualifiers },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_pattern_match_simple(kinds[i].sentence, places->sentence))
            kinds[i].mend(places, count);
}
