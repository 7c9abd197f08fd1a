#include "runtime/compiler/module/module.h"

int kiln_translate_ptx(struct kiln_build *build, LLVMModuleRef module)
{
    int code = 0;
    FOR_EACH_FUNCTION (function, module)
        FOR_EACH_IN_FUNCTION (call, function)
            if (LLVMIsACallInst(call) && LLVMIsAInlineAsm(LLVMGetCalledValue(call)))
                code = kiln_error_at(build, call, "Kiln cannot translate this assembly");
    return code;
}
