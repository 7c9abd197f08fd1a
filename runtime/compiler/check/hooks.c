/* Calls into runtime/device/check.c, and links it with the tables that it reads. */
#include "runtime/compiler/check/pass.h"

enum { MAX_HOOK_ARGUMENTS = 6, EXCHANGE_ALIGNMENT = 128 };

LLVMValueRef number(const struct kiln_checks *checks, uint64_t value)
{
    return LLVMConstInt(LLVMInt64TypeInContext(LLVMGetModuleContext(checks->module)), value, false);
}

LLVMValueRef site_of(struct kiln_checks *checks, LLVMValueRef instruction)
{
    return number(checks, kiln_site_of(checks->sites, instruction));
}

bool is_call_of(LLVMValueRef instruction, const char *prefix)
{
    LLVMValueRef callee = kiln_callee(instruction);
    return callee && g_str_has_prefix(kiln_name_of(callee), prefix);
}

LLVMValueRef call_hook(struct kiln_checks *checks, const char *name, LLVMValueRef *arguments)
{
    g_autofree char *symbol = g_strconcat("check_", name, NULL);
    g_autofree char *own_symbol = g_strconcat(HOOK_PREFIX, name, NULL);
    /* A name with a dot cannot be one of the user's. */
    LLVMValueRef hook = LLVMGetNamedFunction(checks->module, own_symbol);
    if (!hook) {
        LLVMValueRef definition = LLVMGetNamedFunction(checks->hooks, symbol)
                                      ?: LLVMGetNamedFunction(checks->hooks, own_symbol);
        LLVMSetValueName2(definition, own_symbol, strlen(own_symbol));
        hook = LLVMAddFunction(checks->module, own_symbol, LLVMGlobalGetValueType(definition));
    }

    LLVMTypeRef type = LLVMGlobalGetValueType(hook), types[MAX_HOOK_ARGUMENTS];
    LLVMGetParamTypes(type, types);
    unsigned count = LLVMCountParamTypes(type);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = LLVMGetTypeKind(types[i]) == LLVMPointerTypeKind
                           ? LLVMBuildPointerCast(checks->builder, arguments[i], types[i], "")
                           : LLVMBuildIntCast2(checks->builder, arguments[i], types[i], false, "");
    return LLVMBuildCall2(checks->builder, type, hook, arguments, count, "");
}

/* Without `bytes`, it is zero and writable. */
static void define_table(LLVMModuleRef hooks, const char *name, const void *bytes, size_t count)
{
    LLVMContextRef context = LLVMGetModuleContext(hooks);
    LLVMValueRef content =
        bytes ? LLVMConstStringInContext2(context, bytes, count, true)
              : LLVMConstNull(LLVMArrayType2(LLVMInt8TypeInContext(context), count));
    LLVMValueRef table = LLVMAddGlobal(hooks, LLVMTypeOf(content), "");
    LLVMSetInitializer(table, content);
    LLVMSetGlobalConstant(table, bytes != NULL);
    LLVMSetLinkage(table, LLVMInternalLinkage);
    LLVMSetAlignment(table, EXCHANGE_ALIGNMENT);

    LLVMValueRef declaration = LLVMGetNamedGlobal(hooks, name);
    LLVMReplaceAllUsesWith(declaration, table);
    LLVMDeleteGlobal(declaration);
}

static void remove_text_attribute(LLVMValueRef function, const char *name)
{
    LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name, strlen(name));
}

int kiln_check_finish(struct kiln_variant *variant)
{
    const struct kiln_checks *checks = variant->checks;
    LLVMModuleRef hooks = checks->hooks;
    const GArray *variables = checks->variables, *accesses = checks->accesses;
    define_table(hooks, "check_variables", variables->data,
                 variables->len * sizeof(struct kiln_variable));
    define_table(hooks, "check_accesses", accesses->data,
                 accesses->len * sizeof(struct kiln_access));
    define_table(hooks, "check_names", checks->names->str, checks->names->len);
    define_table(hooks, "check_views", NULL, variables->len * sizeof(struct kiln_view));
    define_table(hooks, "check_exchange", NULL, 2 * checks->exchange_bytes);

    /* The linker then takes only those that are called. */
    FOR_EACH_FUNCTION (function, hooks)
        if (!LLVMIsDeclaration(function)) {
            bool is_called = g_str_has_prefix(kiln_name_of(function), HOOK_PREFIX);
            LLVMSetLinkage(function, is_called ? LLVMLinkOnceODRLinkage : LLVMInternalLinkage);
            remove_text_attribute(function, "target-cpu");
            remove_text_attribute(function, "target-features");
        }
    LLVMSetTarget(hooks, LLVMGetTarget(checks->module));
    LLVMSetDataLayout(hooks, LLVMGetDataLayoutStr(checks->module));
    KILN_TRY(kiln_link_into(checks->module, hooks));
    return kiln_run_passes(checks->module, NULL, "always-inline", &variant->build->failure);
}
