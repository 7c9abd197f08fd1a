/* Lets an access work at any address.
 *
 * Kernels cast a float * to a float4 * without a thought, and x86 faults on that only where the
 * code generator happens to pick an aligned instruction. Those are no faster, and all of them take
 * 16 bytes or more, so a lower promise loses nothing and makes the engines agree. */
#include "runtime/compiler/variant/variant.h"

#include <string.h>

enum { MAX_ALIGNMENT = 8 };

static void relax_copy(LLVMValueRef call)
{
    unsigned kind = LLVMGetEnumAttributeKindForName("align", strlen("align"));
    for (unsigned index = 1; index <= 2; index++) {
        LLVMAttributeRef promise = LLVMGetCallSiteEnumAttribute(call, index, kind);
        if (promise && LLVMGetEnumAttributeValue(promise) > MAX_ALIGNMENT)
            LLVMAddCallSiteAttribute(
                call, index,
                LLVMCreateEnumAttribute(LLVMGetTypeContext(LLVMTypeOf(call)), kind, MAX_ALIGNMENT));
    }
}

void kiln_relax_alignment(struct kiln_variant *variant)
{
    FOR_EACH_FUNCTION (function, variant->module) {
        FOR_EACH_IN_FUNCTION (instruction, function) {
            if (LLVMIsAMemIntrinsic(instruction))
                relax_copy(instruction);
            else if (kiln_is_plain_access(instruction))
                LLVMSetAlignment(instruction, MIN(LLVMGetAlignment(instruction), MAX_ALIGNMENT));
        }
    }
}
