#include "runtime/compiler/build.h"

#include "proto/paths.h"
#include "runtime/compiler/location.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Linker.h>
#include <string.h>

/* The C API has no other way to learn a frame's size than this warning. */
static const char frame_warning[] = "stack frame size (";

static void on_diagnostic(LLVMDiagnosticInfoRef info, void *data)
{
    struct kiln_build *build = data;
    char *text = LLVMGetDiagInfoDescription(info);
    const char *frame = strstr(text, frame_warning);
    if (LLVMGetDiagInfoSeverity(info) == LLVMDSError)
        KILN_FAIL(&build->failure, BUILD, "%s", text);
    else if (frame)
        build->frame_bytes += g_ascii_strtoull(frame + strlen(frame_warning), NULL, 10);
    LLVMDisposeMessage(text);
}

void kiln_build_init(struct kiln_build *build)
{
    *build = (struct kiln_build){ .context = LLVMContextCreate(),
                                  .log = g_string_new(NULL),
                                  .dependencies = g_ptr_array_new(),
                                  .included = g_ptr_array_new() };
    LLVMContextSetDiagnosticHandler(build->context, on_diagnostic, build);
}

int kiln_error_at(struct kiln_build *build, LLVMValueRef instruction, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *place = kiln_place_text(instruction);
    g_autofree char *line = g_strdup_printf("%serror: %s\n", place, sentence);
    if (!strstr(build->log->str, line))
        g_string_append(build->log, line);
    return KILN__CODE__BUILD;
}

char *kiln_data_path(const char *name)
{
    g_autofree char *relative = g_build_filename(KILN_DATADIR, name, NULL);
    g_autofree char *path =
        kiln_installed_path("/proc/self/exe", KILN_PREFIX_FROM_LIBEXECDIR, relative);
    return g_canonicalize_filename(path ? path : relative, NULL);
}

static LLVMMemoryBufferRef buffer_of(const void *bytes, size_t size)
{
    return LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes, size, "");
}

static int refuse_bitcode(struct kiln_build *build)
{
    g_autofree char *cause = g_strdup(build->failure.sentence);
    return KILN_FAIL(&build->failure, BUILD, "the module is damaged: %s", cause);
}

int kiln_read_lazily(struct kiln_build *build, const void *bitcode, size_t size, LLVMModuleRef *ret)
{
    bool failed = LLVMGetBitcodeModuleInContext2(build->context, buffer_of(bitcode, size), ret);
    return failed ? refuse_bitcode(build) : 0;
}

int kiln_read_bitcode(struct kiln_build *build, const void *bitcode, size_t size,
                      LLVMModuleRef *ret)
{
    LLVMMemoryBufferRef buffer = buffer_of(bitcode, size);
    bool failed = LLVMParseBitcodeInContext2(build->context, buffer, ret);
    LLVMDisposeMemoryBuffer(buffer);
    return failed ? refuse_bitcode(build) : 0;
}

ProtobufCBinaryData kiln_write_bitcode(LLVMModuleRef module)
{
    LLVMMemoryBufferRef buffer = LLVMWriteBitcodeToMemoryBuffer(module);
    return (ProtobufCBinaryData){ LLVMGetBufferSize(buffer),
                                  (uint8_t *)LLVMGetBufferStart(buffer) };
}

int kiln_link_into(LLVMModuleRef module, LLVMModuleRef part)
{
    return LLVMLinkModules2(module, part) ? KILN__CODE__BUILD : 0;
}
