/* Turns the calls that clang leaves to a C library into operations of the dialect. */
#include "runtime/compiler/module/module.h"
#include "runtime/compiler/ops.h"
#include "runtime/device/abi.h"

typedef LLVMValueRef lowering(LLVMBuilderRef builder, LLVMValueRef call);

static LLVMValueRef generic_operand(LLVMBuilderRef builder, LLVMValueRef call, unsigned index)
{
    LLVMTypeRef pointer = LLVMPointerTypeInContext(LLVMGetTypeContext(LLVMTypeOf(call)), 0);
    return LLVMBuildPointerCast(builder, LLVMGetOperand(call, index), pointer, "");
}

LLVMValueRef kiln_pack_arguments(LLVMBuilderRef builder, LLVMValueRef call, unsigned first)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    g_autoptr(GPtrArray) types = g_ptr_array_new();
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(call));
    for (unsigned i = first; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef value = LLVMGetOperand(call, i);
        LLVMTypeRef type = LLVMTypeOf(value), scalar = kiln_scalar_type(type);
        for (unsigned lane = 0; lane < (type == scalar ? 1 : LLVMGetVectorSize(type)); lane++) {
            LLVMValueRef index = LLVMConstInt(LLVMInt32TypeInContext(context), lane, false);
            g_ptr_array_add(values, type == scalar
                                        ? value
                                        : LLVMBuildExtractElement(builder, value, index, ""));
            g_ptr_array_add(types, scalar);
        }
    }
    LLVMTypeRef type =
        LLVMStructTypeInContext(context, (LLVMTypeRef *)types->pdata, types->len, false);
    LLVMValueRef packed = kiln_build_local(builder, type);
    for (unsigned i = 0; i < values->len; i++)
        LLVMBuildStore(builder, values->pdata[i],
                       LLVMBuildStructGEP2(builder, type, packed, i, ""));
    return packed;
}

/* OpenCL's gives 0, or -1 on failure. */
static LLVMValueRef lower_printf(LLVMBuilderRef builder, LLVMValueRef call)
{
    LLVMValueRef operands[] = { generic_operand(builder, call, 0),
                                kiln_pack_arguments(builder, call, 1) };
    LLVMValueRef taken = kiln_build_dialect_op(builder, KILN_OP_PRINT, operands);
    return LLVMBuildAShr(builder, taken, kiln_constant(LLVMTypeOf(taken), 31), "");
}

static LLVMValueRef lower_vprintf(LLVMBuilderRef builder, LLVMValueRef call)
{
    LLVMValueRef operands[] = { generic_operand(builder, call, 0),
                                generic_operand(builder, call, 1) };
    return kiln_build_dialect_op(builder, KILN_OP_PRINT, operands);
}

static LLVMValueRef build_stop(LLVMBuilderRef builder, enum kiln_trap kind, LLVMValueRef text)
{
    LLVMContextRef context = LLVMGetModuleContext(kiln_builder_module(builder));
    LLVMValueRef operands[] = { LLVMConstInt(LLVMInt32TypeInContext(context), kind, false),
                                text ? text : LLVMConstNull(LLVMPointerTypeInContext(context, 0)) };
    return kiln_build_dialect_op(builder, KILN_OP_TRAP, operands);
}

static LLVMValueRef lower_trap(LLVMBuilderRef builder, LLVMValueRef call)
{
    (void)call;
    return build_stop(builder, KILN_TRAP_EXPLICIT, NULL);
}

static LLVMValueRef lower_assertion(LLVMBuilderRef builder, LLVMValueRef call)
{
    return build_stop(builder, KILN_TRAP_ASSERTION, generic_operand(builder, call, 0));
}

/* All that is known of it is its size, so it can be a variable like any other. */
static LLVMValueRef reserve_memory(LLVMBuilderRef builder, LLVMValueRef call, const char *name,
                                   unsigned bytes)
{
    LLVMModuleRef module = kiln_builder_module(builder);
    LLVMValueRef memory = LLVMGetNamedGlobal(module, name);
    if (!memory) {
        LLVMTypeRef type =
            LLVMArrayType2(LLVMInt8TypeInContext(LLVMGetModuleContext(module)), bytes);
        memory = LLVMAddGlobalInAddressSpace(module, type, name, KILN_SPACE_SHARED);
        LLVMSetInitializer(memory, LLVMGetUndef(type));
        LLVMSetLinkage(memory, LLVMInternalLinkage);
        LLVMSetAlignment(memory, KILN_ABI_ALIGNMENT);
    }
    return LLVMConstPointerCast(memory, LLVMTypeOf(call));
}

static LLVMValueRef lower_collective_memory(LLVMBuilderRef builder, LLVMValueRef call)
{
    return reserve_memory(builder, call, KILN_COLLECTIVE_MEMORY, KILN_COLLECTIVE_MEMORY_BYTES);
}

static LLVMValueRef lower_warp_memory(LLVMBuilderRef builder, LLVMValueRef call)
{
    return reserve_memory(builder, call, KILN_WARP_MEMORY, KILN_WARP_MEMORY_BYTES);
}

static LLVMValueRef lies_in(LLVMBuilderRef builder, LLVMValueRef call, enum kiln_op start,
                            enum kiln_op bytes)
{
    LLVMValueRef first = kiln_build_dialect_op(builder, start, NULL);
    LLVMValueRef address =
        LLVMBuildPtrToInt(builder, LLVMGetOperand(call, 0), LLVMTypeOf(first), "");
    LLVMValueRef offset = LLVMBuildSub(builder, address, first, "");
    return LLVMBuildICmp(builder, LLVMIntULT, offset, kiln_build_dialect_op(builder, bytes, NULL),
                         "");
}

static LLVMValueRef build_space(LLVMBuilderRef builder, LLVMValueRef call)
{
    LLVMTypeRef type = LLVMInt32TypeInContext(LLVMGetTypeContext(LLVMTypeOf(call)));
    LLVMValueRef global = lies_in(builder, call, KILN_OP_MEMORY_START, KILN_OP_MEMORY_BYTES);
    LLVMValueRef shared = lies_in(builder, call, KILN_OP_SHARED_START, KILN_OP_SHARED_BYTES);
    LLVMValueRef other = LLVMBuildSelect(builder, shared, kiln_constant(type, KILN_SPACE_SHARED),
                                         kiln_constant(type, KILN_SPACE_GENERIC), "");
    return LLVMBuildSelect(builder, global, kiln_constant(type, KILN_SPACE_GLOBAL), other, "");
}

/* __constant__ variables lie among the others, so the pointer is compared with each. */
static LLVMValueRef lower_is_constant(LLVMBuilderRef builder, LLVMValueRef call)
{
    LLVMModuleRef module = kiln_builder_module(builder);
    LLVMTypeRef word = LLVMInt64TypeInContext(LLVMGetModuleContext(module));
    LLVMValueRef address = LLVMBuildPtrToInt(builder, LLVMGetOperand(call, 0), word, "");
    LLVMValueRef found = LLVMConstNull(LLVMInt1TypeInContext(LLVMGetModuleContext(module)));
    FOR_EACH_GLOBAL (variable, module) {
        if (!kiln_is_declared_constant(variable))
            continue;
        LLVMValueRef offset = LLVMBuildSub(builder, address, LLVMConstPtrToInt(variable, word), "");
        LLVMValueRef bytes = LLVMConstInt(word, kiln_variable_bytes(module, variable), false);
        found =
            LLVMBuildOr(builder, found, LLVMBuildICmp(builder, LLVMIntULT, offset, bytes, ""), "");
    }
    return LLVMBuildZExt(builder, found, LLVMTypeOf(call), "");
}

/* OpenCL's to_global and its siblings give the pointer in the space of their result, or null. */
static LLVMValueRef lower_to_space(LLVMBuilderRef builder, LLVMValueRef call)
{
    LLVMValueRef space = build_space(builder, call);
    LLVMValueRef fits = LLVMBuildICmp(builder, LLVMIntEQ, space,
                                      kiln_constant(LLVMTypeOf(space), kiln_space_of(call)), "");
    LLVMValueRef pointer =
        LLVMBuildPointerCast(builder, LLVMGetOperand(call, 0), LLVMTypeOf(call), "");
    return LLVMBuildSelect(builder, fits, pointer, LLVMConstNull(LLVMTypeOf(call)), "");
}

static LLVMValueRef make_whole(LLVMValueRef access)
{
    LLVMSetOrdering(access, LLVMAtomicOrderingMonotonic);
    LLVMSetAlignment(access, LLVMGetIntTypeWidth(kiln_accessed_type(access)) / 8);
    return access;
}

static LLVMValueRef lower_whole_load(LLVMBuilderRef builder, LLVMValueRef call)
{
    return make_whole(LLVMBuildLoad2(builder, LLVMTypeOf(call), LLVMGetOperand(call, 0), ""));
}

static LLVMValueRef lower_whole_store(LLVMBuilderRef builder, LLVMValueRef call)
{
    return make_whole(LLVMBuildStore(builder, LLVMGetOperand(call, 1), LLVMGetOperand(call, 0)));
}

static const struct {
    const char *symbol;
    unsigned operands;
    lowering *lower;
} lowerings[] = {
    { "printf", 1, lower_printf },
    { "vprintf", 2, lower_vprintf },
    { "llvm.trap", 0, lower_trap },
    { "llvm.debugtrap", 0, lower_trap },
    { "__kiln_trap", 0, lower_trap },
    { "__kiln_assert_failed", 1, lower_assertion },
    { "__assert_fail", 4, lower_assertion },
    { "__kiln_collective_memory", 0, lower_collective_memory },
    { "__kiln_warp_memory", 0, lower_warp_memory },
    { "__kiln_space_of", 1, build_space },
    { "__kiln_is_constant", 1, lower_is_constant },
    { "__kiln_load_whole", 1, lower_whole_load },
    { "__kiln_store_whole", 2, lower_whole_store },
    { "__to_global", 1, lower_to_space },
    { "__to_local", 1, lower_to_space },
    { "__to_private", 1, lower_to_space },
};

void kiln_lower_library_calls(LLVMModuleRef module)
{
    g_auto(LLVMBuilderRef) builder = kiln_new_builder(module);
    for (size_t i = 0; i < G_N_ELEMENTS(lowerings); i++) {
        LLVMValueRef function = LLVMGetNamedFunction(module, lowerings[i].symbol);
        if (!function || !LLVMIsDeclaration(function) ||
            LLVMCountParams(function) != lowerings[i].operands)
            continue;
        g_autoptr(GPtrArray) calls = kiln_calls_of(function);
        FOR_EACH_VALUE (call, calls) {
            kiln_build_before(builder, call);
            kiln_replace_instruction(call, lowerings[i].lower(builder, call));
        }
    }

    /* A call through a null pointer traps, as one of these must. */
    static const char *const placeholders[] = { "__cxa_pure_virtual", "__cxa_deleted_virtual" };
    for (size_t i = 0; i < G_N_ELEMENTS(placeholders); i++) {
        LLVMValueRef function = LLVMGetNamedFunction(module, placeholders[i]);
        if (function)
            LLVMReplaceAllUsesWith(function, LLVMConstNull(LLVMTypeOf(function)));
    }
}
