/* Turns an instruction into a call of the library's function of the same name, after taking out the
 * modifiers that mean nothing on a CPU. A modifier that is not known stays, so nothing is found. */
#include "runtime/compiler/ptx/ptx.h"

#include <llvm-c/Target.h>

#define ACCESSES                                                                                   \
    "ld ldu st atom red prefetch prefetchu cp mbarrier discard applypriority ldmatrix stmatrix"
#define SHARED_SPACES "shared shared::cta shared::cluster"
#define SPACES_AND_HINTS                                                                           \
    "global local const param param::entry param::func " SHARED_SPACES                             \
    " weak mmio nc ca cs lu wb wt L1 L2"
#define SCOPES "cta cluster gpu gl sys"

struct form {
    GString *name;
    bool is_signed; /* The result is. */
    bool addresses_shared;
    bool releases, acquires;
    bool flushes;      /* Denormal operands and results become zeros. */
    const char *clamp; /* "sat" or "relu", for a real result. */
};

static bool has_word(GStrv words, const char *list)
{
    for (; *words; words++)
        if (ptx_is_listed(*words, list))
            return true;
    return false;
}

LLVMValueRef ptx_find(const struct ptx *ptx, const char *name)
{
    g_autofree char *symbol = g_strconcat("ptx ", name, NULL);
    return LLVMGetNamedFunction(ptx->library, symbol);
}

LLVMValueRef ptx_call(struct ptx *ptx, LLVMValueRef function, LLVMValueRef *arguments)
{
    LLVMModuleRef module = kiln_builder_module(ptx->builder);
    LLVMTypeRef type = LLVMGlobalGetValueType(function);
    const char *symbol = kiln_name_of(function);
    LLVMValueRef declared =
        LLVMGetNamedFunction(module, symbol) ?: LLVMAddFunction(module, symbol, type);
    return LLVMBuildCall2(ptx->builder, type, declared, arguments, LLVMCountParamTypes(type), "");
}

/* The width of a type such as "u32", or zero for any other modifier. */
static unsigned width_of(const char *modifier)
{
    guint64 width = 0;
    if (*modifier && strchr("bsuf", *modifier))
        g_ascii_string_to_unsigned(modifier + 1, 10, 8, 128, &width, NULL);
    return width;
}

/* What stands for a modifier of a memory access in the library's names; NULL if nothing does. */
static const char *access_modifier(struct form *form, const char *name, const char *modifier)
{
    form->addresses_shared |= ptx_is_listed(modifier, SHARED_SPACES);
    /* Its functions always release or acquire, and need no fence for it. */
    if (g_str_equal(name, "mbarrier") && ptx_is_listed(modifier, "release acquire"))
        return NULL;
    form->releases |= ptx_is_listed(modifier, "release acq_rel");
    form->acquires |= ptx_is_listed(modifier, "acquire acq_rel");
    if (ptx_is_listed(modifier, "relaxed acquire release acq_rel"))
        return ptx_is_listed(name, "ld st") ? "relaxed" : NULL;
    /* Programs poll with these. */
    if (ptx_is_listed(modifier, "cg cv"))
        return g_str_equal(name, "ld") ? "volatile" : NULL;
    bool is_hint = g_str_has_prefix(modifier, "L1::") || g_str_has_prefix(modifier, "L2::");
    return is_hint || ptx_is_listed(modifier, SPACES_AND_HINTS " " SCOPES) ? NULL : modifier;
}

/* The first type among the modifiers, if it is a real one. */
static const char *real_result(GStrv words)
{
    for (GStrv word = words + 1; *word; word++) {
        if (ptx_is_listed(*word, "f16 f16x2 bf16 bf16x2 f32 f64 tf32 e4m3x2 e5m2x2"))
            return *word;
        if (width_of(*word))
            break;
    }
    return NULL;
}

static const char *kept_modifier(struct form *form, GStrv words, const char *modifier)
{
    /* A bulk copy has addresses in several spaces, which its function converts. */
    if (has_word(words, "bulk") && !has_word(words, "prefetch"))
        return g_str_has_prefix(modifier, "L2::")       ? NULL
               : ptx_is_listed(modifier, SHARED_SPACES) ? "shared"
                                                        : modifier;
    if (g_str_equal(words[0], "createpolicy"))
        return ptx_is_listed(modifier, "fractional range") ? modifier : NULL;
    if (ptx_is_listed(words[0], ACCESSES))
        return access_modifier(form, words[0], modifier);
    if (ptx_is_listed(words[0], "fence membar"))
        return ptx_is_listed(modifier, SCOPES
                             " " SHARED_SPACES
                             " global sc acq_rel acquire release proxy alias async mbarrier_init")
                   ? NULL
                   : modifier;
    if (ptx_is_listed(words[0], "bar barrier"))
        return ptx_is_listed(modifier, "cta aligned relaxed acquire release") ? NULL : modifier;
    /* Addresses are the same in all spaces, but one in shared memory may have lost its top half. */
    if (g_str_equal(words[0], "cvta")) {
        if (ptx_is_listed(modifier, SHARED_SPACES) && has_word(words, "to"))
            return "to.shared";
        form->addresses_shared |= ptx_is_listed(modifier, SHARED_SPACES);
        return ptx_is_listed(modifier, "to global local const param " SHARED_SPACES) ? NULL
                                                                                     : modifier;
    }
    if (ptx_is_listed(modifier, "sat relu") && real_result(words)) {
        form->clamp = modifier;
        return NULL;
    }
    if (!g_str_equal(modifier, "ftz") || g_str_equal(words[0], "slct"))
        return modifier;
    form->flushes = true;
    return NULL;
}

/* A GPU moves 8 or 16 bytes at once, and blocks pass each other a flag and a value in them. A
 * compiler's access with no cache hint is a plain one of its source, which promises nothing. */
static bool needs_guard_against_tearing(const struct ptx *ptx, GStrv words, unsigned bits)
{
    if (ptx->is_file && !has_word(words, "ca cg cs lu wb wt"))
        return false;
    return bits >= 64 && !(g_str_equal(words[0], "ld") && has_word(words, "cg cv")) &&
           !has_word(words,
                     "ldu nc const local shared shared::cta volatile relaxed acquire release");
}

/* Loads and stores only move bits: ld.global.v2.f32 is ld.b64. */
static struct form form_of(const struct ptx *ptx, GStrv words)
{
    struct form form = { .name = g_string_new(words[0]) };
    bool moves = ptx_is_listed(words[0], "ld ldu st"), is_typed = false;
    unsigned elements = 1;
    for (GStrv word = words + 1; *word; word++) {
        const char *modifier = kept_modifier(&form, words, *word);
        if (!modifier)
            continue;
        unsigned width = width_of(modifier);
        form.is_signed |= width && !is_typed && modifier[0] == 's';
        is_typed |= width > 0;
        if (moves && ptx_is_listed(modifier, "v2 v4"))
            elements = modifier[1] - '0';
        else if (moves && width)
            g_string_append_printf(
                form.name, "%s.b%u",
                needs_guard_against_tearing(ptx, words, width * elements) ? ".whole" : "",
                width * elements);
        else
            g_string_append_printf(form.name, ".%s", modifier);
    }
    return form;
}

/* An instruction with optional operands has a function for each count of them, and perhaps another
 * for when the last is a predicate. */
static LLVMValueRef find_form(const struct ptx *ptx, const char *name, GStrv operands)
{
    unsigned count = g_strv_length(operands);
    bool ends_in_predicate = count > 0 && ptx_is_predicate(ptx, operands[count - 1]);
    g_autofree char *counted =
        g_strdup_printf("%s/%u%s", name, count, ends_in_predicate ? "p" : "");
    return ptx_find(ptx, counted) ?: ptx_find(ptx, name);
}

/* The sources' type comes last. A conversion flushes only floats, on either side. */
static LLVMValueRef find_flush(const struct ptx *ptx, GStrv words)
{
    const char *type = g_str_equal(words[0], "cvt") ? "f32" : words[g_strv_length(words) - 1];
    g_autofree char *name = g_strconcat("flush ", type, NULL);
    return ptx_find(ptx, name);
}

static LLVMValueRef find_clamp(const struct ptx *ptx, const struct form *form, GStrv words)
{
    g_autofree char *name = g_strconcat(form->clamp, " ", real_result(words), NULL);
    return ptx_find(ptx, name);
}

/* Leaves a value of another type as it is. `function` may be NULL. */
static LLVMValueRef apply(struct ptx *ptx, LLVMValueRef function, LLVMValueRef value)
{
    return function && LLVMTypeOf(LLVMGetParam(function, 0)) == LLVMTypeOf(value)
               ? ptx_call(ptx, function, &value)
               : value;
}

/* The slot of the carry flag if the instruction needs it, as its function's first argument. */
static LLVMValueRef carry_for(struct ptx *ptx, GStrv words)
{
    bool reads = ptx_is_listed(words[0], "addc subc madc");
    if (!reads && !has_word(words, "cc"))
        return NULL;
    if (reads && !ptx->carry && !ptx->frame_has_carry)
        ptx_fail(ptx, "a carry that no earlier instruction has set");
    ptx->frame_has_carry = ptx->frame;
    if (!ptx->carry)
        ptx->carry =
            ptx->frame ?: kiln_build_local(ptx->builder, LLVMInt8TypeInContext(ptx->context));
    return ptx->carry;
}

/* How many registers stand for a value of `type`. Only `mov` leaves a choice. */
static unsigned registers_needed(const struct ptx *ptx, GStrv words, LLVMTypeRef type,
                                 unsigned given)
{
    if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
        return 1;
    if (ptx_is_listed(words[0], PTX_MATRIX_INSTRUCTIONS))
        return LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(ptx->library), type) /
               (has_word(words, "f64") ? 64 : 32);
    for (GStrv word = words; *word; word++)
        if (ptx_is_listed(*word, "v2 v4 v8"))
            return (*word)[1] - '0';
    return !g_str_equal(words[0], "mov") ? 1 : given > 2 ? 4 : given;
}

/* A list shares out a value's bits among any number of registers, so a wrong one would pass. */
static void check_registers(struct ptx *ptx, const char *mnemonic, GStrv words, const char *operand,
                            LLVMTypeRef type)
{
    unsigned given = MAX(ptx_list_length(operand), 1);
    unsigned needed = registers_needed(ptx, words, type, given);
    if (given != needed && !g_str_equal(operand, "_"))
        ptx_fail(ptx, "the PTX instruction '%s' with %u register%s in place of %u", mnemonic, given,
                 given == 1 ? "" : "s", needed);
}

/* Of two addresses, the first is the one in shared memory. */
static void read_arguments(struct ptx *ptx, LLVMValueRef function, GStrv sources,
                           bool addresses_shared, GPtrArray *arguments)
{
    for (; *sources; sources++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(function, arguments->len));
        LLVMValueRef argument = ptx_read(ptx, *sources, type);
        if (addresses_shared && LLVMGetTypeKind(type) == LLVMPointerTypeKind) {
            argument = ptx_call(ptx, ptx_find(ptx, PTX_SHARED_ADDRESS), &argument);
            addresses_shared = false;
        }
        g_ptr_array_add(arguments, argument);
    }
}

/* A target "d|p" also takes a predicate, which comes from a function of its own. */
static void write_results(struct ptx *ptx, const struct form *form, const char *target,
                          LLVMValueRef result, LLVMValueRef *arguments)
{
    g_auto(GStrv) targets = g_strsplit(target, "|", 2);
    ptx_write(ptx, targets[0] ? g_strstrip(targets[0]) : "", result, form->is_signed);
    if (!targets[0] || !targets[1])
        return;
    g_autofree char *name = g_strconcat(form->name->str, "|p", NULL);
    LLVMValueRef predicate = ptx_find(ptx, name);
    if (predicate)
        ptx_write(ptx, g_strstrip(targets[1]), ptx_call(ptx, predicate, arguments), false);
    else
        ptx_fail(ptx, "the PTX operand '%s'", target);
}

void ptx_build_instruction(struct ptx *ptx, const char *mnemonic, const char *operand_text)
{
    if (g_str_equal(mnemonic, "exit") && !*operand_text)
        return ptx_build_exit(ptx);
    if (ptx_is_listed(mnemonic, "bra bra.uni"))
        return ptx_build_branch(ptx, operand_text);
    g_auto(GStrv) words = ptx_split_mnemonic(mnemonic);
    g_auto(GStrv) operands = ptx_split_operands(operand_text);
    if (ptx_build_comparison(ptx, words, operands))
        return;
    struct form form = form_of(ptx, words);
    g_autoptr(GString) name = form.name;
    unsigned count = g_strv_length(operands);
    if (count > 0 && has_word(words, "L2::cache_hint"))
        g_clear_pointer(&operands[--count], g_free); /* The cache policy. */
    LLVMValueRef function = find_form(ptx, name->str, operands);
    LLVMValueRef flush = form.flushes ? find_flush(ptx, words) : NULL;
    LLVMValueRef clamp = form.clamp ? find_clamp(ptx, &form, words) : NULL;
    if (!function || (form.flushes && !flush) || (form.clamp && !clamp))
        return ptx_fail(ptx, "the PTX instruction '%s'", mnemonic);

    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    LLVMValueRef carry = carry_for(ptx, words);
    if (carry)
        g_ptr_array_add(arguments, carry);
    LLVMTypeRef result_type = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    unsigned targets = LLVMGetTypeKind(result_type) != LLVMVoidTypeKind;
    if (count + arguments->len != targets + LLVMCountParams(function))
        return ptx_fail(ptx, "the PTX instruction '%s' with %u operands", mnemonic, count);
    for (unsigned i = 0; i < count; i++)
        check_registers(ptx, mnemonic, words, operands[i],
                        i < targets
                            ? result_type
                            : LLVMTypeOf(LLVMGetParam(function, arguments->len + i - targets)));
    read_arguments(ptx, function, operands + targets, form.addresses_shared, arguments);

    for (unsigned i = 0; flush && i < arguments->len; i++)
        arguments->pdata[i] = apply(ptx, flush, arguments->pdata[i]);
    if (form.releases)
        ptx_call(ptx, ptx_find(ptx, "fence"), NULL);
    LLVMValueRef result = ptx_call(ptx, function, (LLVMValueRef *)arguments->pdata);
    if (form.acquires)
        ptx_call(ptx, ptx_find(ptx, "fence"), NULL);
    result = apply(ptx, clamp, apply(ptx, flush, result));
    if (targets)
        write_results(ptx, &form, operands[0], result, (LLVMValueRef *)arguments->pdata);
}
