/* Moves the variables that can change out of the code, into an image for the context's memory.
 * Each leaves a declaration behind. Constants stay, where the optimiser can read them, unless an
 * address ties them to a variable that moves. */
#include "runtime/compiler/calls.h"
#include "runtime/compiler/location.h"
#include "runtime/compiler/module/module.h"

#include <inttypes.h>
#include <llvm-c/Comdat.h>
#include <string.h>

/* Of the bytes that do not start as zero. */
static const uint64_t max_image_bytes = KILN_MAX_VARIANT_BYTES;

struct layout {
    LLVMModuleRef module;
    LLVMTargetDataRef data;
    GHashTable *places; /* From each variable that moves to its Kiln__Global. */
    GArray *image, *relocations;
};

static bool is_shared(LLVMValueRef variable)
{
    return kiln_space_of(variable) == KILN_SPACE_SHARED;
}

static bool must_move(LLVMValueRef variable)
{
    /* An object keeps the address of its class's table of virtual functions between launches. */
    return !is_shared(variable) && !LLVMIsDeclaration(variable) &&
           (!LLVMIsGlobalConstant(variable) || LLVMIsExternallyInitialized(variable) ||
            g_str_has_prefix(kiln_name_of(variable), "_ZTV"));
}

/* The reverse of kiln_collect_variables(): those whose first value leads to `constant`. */
static void collect_referrers(LLVMValueRef constant, GHashTable *seen, GPtrArray *found)
{
    FOR_EACH_USE (use, constant) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsAConstant(user) || !g_hash_table_add(seen, user))
            continue;
        if (found && LLVMIsAGlobalVariable(user))
            g_ptr_array_add(found, user);
        collect_referrers(user, seen, found);
    }
}

static GHashTable *choose_variables(LLVMModuleRef module)
{
    g_autoptr(GHashTable) seen_referred = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) seen_referring = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    FOR_EACH_GLOBAL (variable, module) {
        /* A constant that leads to shared memory differs between blocks, and so is passed over. */
        if (is_shared(variable))
            collect_referrers(variable, seen_referring, NULL);
        else if (must_move(variable))
            g_ptr_array_add(work, variable);
    }
    GHashTable *moving = g_hash_table_new(NULL, NULL);
    FOR_EACH_VALUE (variable, work) {
        if (is_shared(variable) || !g_hash_table_insert(moving, variable, NULL))
            continue;
        kiln_collect_variables(variable, seen_referred, work);
        collect_referrers(variable, seen_referring, work);
    }
    return moving;
}

static bool is_zero(LLVMValueRef constant)
{
    return LLVMIsNull(constant) || LLVMIsUndef(constant);
}

static void put(struct layout *layout, uint64_t offset, const void *bytes, size_t size)
{
    if (offset + size > layout->image->len)
        g_array_set_size(layout->image, offset + size);
    memcpy(layout->image->data + offset, bytes, size);
}

static uint64_t offset_of_indices(const struct layout *layout, LLVMValueRef address)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
    uint64_t offset = 0;
    for (int i = 1; i < LLVMGetNumOperands(address); i++) {
        int64_t index = LLVMConstIntGetSExtValue(LLVMGetOperand(address, i));
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            offset += LLVMOffsetOfElement(layout->data, type, index);
            type = LLVMStructGetTypeAtIndex(type, index);
        } else {
            type = i > 1 ? LLVMGetElementType(type) : type;
            offset += index * LLVMABISizeOfType(layout->data, type);
        }
    }
    return offset;
}

/* Adds an address to `*value`, and notes whether it is relative to the globals. */
static bool evaluate(const struct layout *layout, LLVMValueRef constant, uint64_t *value,
                     bool *relative)
{
    const Kiln__Global *place = g_hash_table_lookup(layout->places, constant);
    if (place || LLVMIsAConstantInt(constant)) {
        *value += place ? place->offset : LLVMConstIntGetZExtValue(constant);
        *relative |= place != NULL;
        return true;
    }
    if (!LLVMIsAConstantExpr(constant))
        return is_zero(constant);
    switch (LLVMGetConstOpcode(constant)) {
    case LLVMGetElementPtr:
        *value += offset_of_indices(layout, constant);
        __attribute__((fallthrough));
    case LLVMAddrSpaceCast:
    case LLVMIntToPtr:
    case LLVMPtrToInt:
        return evaluate(layout, LLVMGetOperand(constant, 0), value, relative);
    default:
        return false;
    }
}

static void write_wide_integer(struct layout *layout, LLVMValueRef constant, uint64_t offset,
                               size_t size)
{
    /* A builder folds constants, and so needs no place to build at. */
    g_auto(LLVMBuilderRef) folder = kiln_new_builder(layout->module);
    LLVMTypeRef byte = LLVMInt8TypeInContext(LLVMGetModuleContext(layout->module));
    for (size_t i = 0; i < size; i++) {
        LLVMValueRef rest =
            LLVMBuildLShr(folder, constant, kiln_constant(LLVMTypeOf(constant), 8 * i), "");
        put(layout, offset + i, &(uint8_t){ LLVMConstIntGetZExtValue(LLVMConstTrunc(rest, byte)) },
            1);
    }
}

static bool write_scalar(struct layout *layout, LLVMValueRef constant, uint64_t offset)
{
    LLVMContextRef context = LLVMGetModuleContext(layout->module);
    size_t size = LLVMStoreSizeOfType(layout->data, LLVMTypeOf(constant));
    if (size > sizeof(uint64_t) && LLVMIsAConstantInt(constant))
        write_wide_integer(layout, constant, offset, size);
    if (size > sizeof(uint64_t))
        return LLVMIsAConstantInt(constant);
    if (LLVMIsAConstantFP(constant))
        constant = LLVMConstBitCast(constant, LLVMIntTypeInContext(context, 8 * size));
    uint64_t value = 0;
    bool relative = false;
    if (!evaluate(layout, constant, &value, &relative) || (relative && size != sizeof value))
        return false;
    put(layout, offset, &value, size);
    if (relative)
        g_array_append_val(layout->relocations, offset);
    return true;
}

static bool write_constant(struct layout *layout, LLVMValueRef constant, uint64_t offset)
{
    if (is_zero(constant))
        return true;
    LLVMTypeRef type = LLVMTypeOf(constant);
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind != LLVMStructTypeKind && kind != LLVMArrayTypeKind && kind != LLVMVectorTypeKind)
        return write_scalar(layout, constant, offset);
    LLVMValueRef element;
    for (unsigned i = 0; (element = LLVMGetAggregateElement(constant, i)); i++) {
        uint64_t within = kind == LLVMStructTypeKind
                              ? LLVMOffsetOfElement(layout->data, type, i)
                              : i * LLVMABISizeOfType(layout->data, LLVMTypeOf(element));
        if (!write_constant(layout, element, offset + within))
            return false;
    }
    return true;
}

/* Places the variables that start as zero, or the others. */
static void place_variables(struct layout *layout, bool zero, Kiln__Module *message)
{
    FOR_EACH_GLOBAL (variable, layout->module) {
        if (!g_hash_table_contains(layout->places, variable) ||
            is_zero(LLVMGetInitializer(variable)) != zero)
            continue;
        if (!*kiln_name_of(variable))
            LLVMSetValueName2(variable, "unnamed", strlen("unnamed"));
        Kiln__Global *place = KILN_NEW(Kiln__Global, KILN__GLOBAL__INIT);
        place->symbol = g_strdup(kiln_name_of(variable));
        place->name = kiln_demangle(place->symbol);
        /* Programs copy arrays of scalars as vectors. */
        uint64_t alignment = MAX(kiln_variable_alignment(layout->module, variable), 16);
        place->offset = kiln_align(message->globals_bytes, alignment);
        place->size = kiln_variable_bytes(layout->module, variable);
        message->globals_bytes = place->offset + place->size;
        message->globals[message->n_globals++] = place;
        g_hash_table_insert(layout->places, variable, place);
    }
}

static int move_variable(struct kiln_build *build, struct layout *layout, LLVMValueRef variable)
{
    const Kiln__Global *place = g_hash_table_lookup(layout->places, variable);
    LLVMSetComdat(variable, NULL);
    if (!place) {
        if (!LLVMIsDeclaration(variable))
            LLVMSetLinkage(variable, LLVMInternalLinkage);
        return 0;
    }
    if (!write_constant(layout, LLVMGetInitializer(variable), place->offset))
        return kiln_error_at(build, NULL, "Kiln cannot work out the first value of '%s'",
                             place->name);
    LLVMSetInitializer(variable, NULL);
    LLVMSetLinkage(variable, LLVMExternalLinkage);
    return 0;
}

int kiln_lay_out_globals(struct kiln_build *build, LLVMModuleRef module, Kiln__Module *message)
{
    g_autoptr(GHashTable) places = choose_variables(module);
    struct layout layout = { module, LLVMGetModuleDataLayout(module), places,
                             g_array_new(false, true, 1),
                             g_array_new(false, false, sizeof(uint64_t)) };
    message->globals = g_new(Kiln__Global *, g_hash_table_size(places));
    place_variables(&layout, false, message);
    if (message->globals_bytes > max_image_bytes)
        return KILN_FAIL(&build->failure, LIMIT,
                         "the variables with a first value take %" PRIu64
                         " bytes, over the limit of %" PRIu64,
                         message->globals_bytes, max_image_bytes);
    place_variables(&layout, true, message);
    FOR_EACH_GLOBAL (variable, module)
        KILN_TRY(move_variable(build, &layout, variable));

    message->globals_image =
        (ProtobufCBinaryData){ layout.image->len, (uint8_t *)layout.image->data };
    message->relocations = (uint64_t *)layout.relocations->data;
    message->n_relocations = layout.relocations->len;
    return 0;
}
