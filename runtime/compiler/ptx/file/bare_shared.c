/* Halide declares no shared variable, and counts addresses from the start of the dynamic part.
 *
 *   before:  load "shared address"(inttoptr i)
 *   after:   load (getelementptr @dynamic, i) */
#include "runtime/compiler/ptx/file/file.h"

static GPtrArray *calls_of(LLVMModuleRef module, const char *symbol)
{
    return kiln_calls_of(LLVMGetNamedFunction(module, symbol));
}

static LLVMValueRef add_bytes(LLVMBuilderRef builder, LLVMValueRef pointer, LLVMValueRef bytes)
{
    LLVMTypeRef byte = LLVMInt8TypeInContext(LLVMGetTypeContext(LLVMTypeOf(bytes)));
    return LLVMBuildGEP2(builder, byte, pointer, &bytes, 1, "");
}

LLVMValueRef ptx_choose_shared_origin(const struct ptx_file *file)
{
    FOR_EACH_GLOBAL (variable, file->module)
        if (kiln_space_of(variable) == KILN_SPACE_SHARED)
            return NULL;
    if (!file->is_whole || !LLVMGetNamedFunction(file->module, "ptx " PTX_SHARED_ADDRESS))
        return NULL;
    LLVMContextRef context = file->ptx.context;
    LLVMTypeRef word = LLVMInt64TypeInContext(context);
    LLVMValueRef dynamic =
        LLVMAddGlobalInAddressSpace(file->module, LLVMArrayType2(LLVMInt8TypeInContext(context), 0),
                                    "shared", KILN_SPACE_SHARED);
    LLVMValueRef origin =
        LLVMConstPointerCast(dynamic, LLVMPointerTypeInContext(context, KILN_SPACE_GENERIC));

    /* The way back, before it is inlined. */
    g_auto(LLVMBuilderRef) builder = kiln_new_builder(file->module);
    g_autoptr(GPtrArray) calls = calls_of(file->module, "ptx cvta.to.shared.u64");
    FOR_EACH_VALUE (call, calls) {
        kiln_build_before(builder, call);
        LLVMValueRef offset =
            LLVMBuildSub(builder, LLVMBuildPtrToInt(builder, LLVMGetOperand(call, 0), word, ""),
                         LLVMConstPtrToInt(origin, word), "");
        kiln_replace_instruction(call, LLVMBuildIntToPtr(builder, offset, LLVMTypeOf(call), ""));
    }
    return dynamic;
}

/* An address is a register, which may be short and negative, and perhaps an offset. */
static LLVMValueRef rebase(LLVMBuilderRef builder, LLVMValueRef address, LLVMValueRef origin)
{
    LLVMTypeRef word = LLVMInt64TypeInContext(LLVMGetTypeContext(LLVMTypeOf(address)));
    if (LLVMIsAGetElementPtrInst(address))
        return add_bytes(builder, rebase(builder, LLVMGetOperand(address, 0), origin),
                         LLVMGetOperand(address, 1));
    LLVMValueRef offset = LLVMIsAIntToPtrInst(address)
                              ? LLVMGetOperand(address, 0)
                              : LLVMBuildPtrToInt(builder, address, word, "");
    if (LLVMIsAZExtInst(offset) && LLVMGetIntTypeWidth(LLVMTypeOf(LLVMGetOperand(offset, 0))) == 32)
        offset = LLVMBuildSExt(builder, LLVMGetOperand(offset, 0), word, "");
    return add_bytes(builder, LLVMConstPointerCast(origin, LLVMTypeOf(address)), offset);
}

void ptx_add_shared_origin(LLVMModuleRef module, LLVMValueRef origin)
{
    g_auto(LLVMBuilderRef) builder = kiln_new_builder(module);
    g_autoptr(GPtrArray) calls = calls_of(module, "ptx " PTX_SHARED_ADDRESS);
    FOR_EACH_VALUE (call, calls) {
        kiln_build_before(builder, call);
        kiln_replace_instruction(call, rebase(builder, LLVMGetOperand(call, 0), origin));
    }
}
