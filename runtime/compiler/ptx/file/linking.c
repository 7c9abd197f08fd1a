/* Functions from PTX pass only integers, and LLVM leaves a call with other types than the callee's
 * undefined.
 *
 *   before:  call float @f(ptr p)                        where  define i32 @f(i64)
 *   after:   bitcast (call i32 @f(ptrtoint p)) to float */
#include "runtime/compiler/location.h"
#include "runtime/compiler/ptx/file/file.h"

#include <llvm-c/Target.h>

/* Zero unless it is a number or a pointer. */
static unsigned bits_of(LLVMModuleRef module, LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    bool is_scalar = kind != LLVMVoidTypeKind && kind != LLVMStructTypeKind &&
                     kind != LLVMArrayTypeKind && kind != LLVMVectorTypeKind;
    return is_scalar ? LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(module), type) : 0;
}

/* PTX passes a short integer in 32 bits, so the other side's attribute says how it is widened. */
static LLVMValueRef convert(LLVMBuilderRef builder, LLVMValueRef value, LLVMTypeRef type,
                            bool is_signed)
{
    if (LLVMTypeOf(value) == type)
        return value;
    LLVMModuleRef module = kiln_builder_module(builder);
    LLVMContextRef context = LLVMGetModuleContext(module);
    unsigned from = bits_of(module, LLVMTypeOf(value)), to = bits_of(module, type);
    if (!from || !to || (from != to && MAX(from, to) > 32))
        return NULL;
    bool from_pointer = LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
    bool to_pointer = LLVMGetTypeKind(type) == LLVMPointerTypeKind;
    value = LLVMBuildCast(builder, from_pointer ? LLVMPtrToInt : LLVMBitCast, value,
                          LLVMIntTypeInContext(context, from), "");
    value = LLVMBuildIntCast2(builder, value, LLVMIntTypeInContext(context, to), is_signed, "");
    return LLVMBuildCast(builder, to_pointer ? LLVMIntToPtr : LLVMBitCast, value, type, "");
}

static bool adapt(LLVMBuilderRef builder, LLVMValueRef call, LLVMValueRef callee)
{
    unsigned count = LLVMCountParams(callee);
    unsigned sign = LLVMGetEnumAttributeKindForName("signext", strlen("signext"));
    if (LLVMGetNumArgOperands(call) != count)
        return false;
    kiln_build_before(builder, call);
    g_autofree LLVMValueRef *operands = g_new(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) {
        operands[i] = convert(builder, LLVMGetOperand(call, i), LLVMTypeOf(LLVMGetParam(callee, i)),
                              LLVMGetCallSiteEnumAttribute(call, i + 1, sign));
        if (!operands[i])
            return false;
    }
    LLVMValueRef result = convert(
        builder,
        LLVMBuildCall2(builder, LLVMGlobalGetValueType(callee), callee, operands, count, ""),
        LLVMTypeOf(call), kiln_attribute(callee, LLVMAttributeReturnIndex, "signext"));
    if (result)
        kiln_replace_instruction(call, result);
    return result;
}

int kiln_adapt_ptx_calls(struct kiln_build *build, LLVMModuleRef module)
{
    g_auto(LLVMBuilderRef) builder = kiln_new_builder(module);
    FOR_EACH_FUNCTION (callee, module) {
        g_autoptr(GPtrArray) calls = kiln_calls_of(callee);
        FOR_EACH_VALUE (call, calls) {
            if (LLVMGetCalledFunctionType(call) == LLVMGlobalGetValueType(callee) ||
                (!kiln_text_attribute(callee, PTX_FUNCTION_MARK) &&
                 !kiln_text_attribute(kiln_function_of(call), PTX_FUNCTION_MARK)) ||
                adapt(builder, call, callee))
                continue;
            g_autofree char *name = kiln_demangle(kiln_name_of(callee));
            return kiln_error_at(build, call,
                                 "Kiln cannot pass these types between PTX and other code, in a "
                                 "call of '%s'",
                                 name);
        }
    }
    return 0;
}
