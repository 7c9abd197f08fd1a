/* nvcc's command line. An option has a short and a long name, each after one dash or two. Its value
 * follows an equals sign, a space or, after a single letter, nothing. */
#include "client/cuda/kcc/invocation.h"
#include "client/cuda/kcc/toolkit.h"

#include <stdio.h>

enum { MAX_FILE_DEPTH = 8 };

struct option;
typedef bool handler(struct invocation *invocation, const struct option *option, const char *value);

struct option {
    const char *name, *long_name;
    enum { SWITCH, VALUE, LIST /* Values between commas. */ } form;
    handler *handle;  /* NULL for an option that only tunes for a GPU. */
    const char *flag; /* What the handler passes on, or says. */
    enum goal goal;
};

static bool parse_words(struct invocation *invocation, char **words);

static GPtrArray **list_at(struct invocation *invocation, size_t index)
{
    GPtrArray **lists[] = { &invocation->inputs,           &invocation->source_flags,
                            &invocation->device_flags,     &invocation->host_flags,
                            &invocation->link_flags,       &invocation->run_arguments,
                            &invocation->dependency_flags, NULL };
    return lists[index];
}

void invocation_init(struct invocation *invocation)
{
    *invocation = (struct invocation){ 0 };
    for (size_t i = 0; list_at(invocation, i); i++)
        *list_at(invocation, i) = g_ptr_array_new_with_free_func(g_free);
}

void invocation_done(struct invocation *invocation)
{
    for (size_t i = 0; list_at(invocation, i); i++)
        g_ptr_array_unref(*list_at(invocation, i));
    g_free(invocation->output);
    g_free(invocation->output_folder);
    g_free(invocation->standard);
    g_free(invocation->language);
    g_free(invocation->toolkit);
}

static bool replace(char **field, const char *value)
{
    g_free(*field);
    *field = g_strdup(value);
    return true;
}

/* A flag of one letter is joined to its value. */
static bool pass(GPtrArray *list, const char *flag, const char *value)
{
    bool joined = value && strlen(flag) == 2;
    g_ptr_array_add(list, g_strconcat(flag, joined ? value : NULL, NULL));
    if (value && !joined)
        add_word(list, value);
    return true;
}

static bool refuse_value(const struct option *option, const char *value, const char *reason)
{
    return complain("'-%s=%s' (--%s) is not supported: %s", option->name, value, option->long_name,
                    reason);
}

static bool is_one_of(const char *word, const char *choices)
{
    g_auto(GStrv) list = g_strsplit(choices, " ", -1);
    return g_strv_contains((const char *const *)list, word);
}

#define HANDLER(name)                                                                              \
    static bool name(G_GNUC_UNUSED struct invocation *invocation,                                  \
                     G_GNUC_UNUSED const struct option *option, G_GNUC_UNUSED const char *value)

HANDLER(set_goal)
{
    invocation->goal = option->goal;
    return true;
}

HANDLER(refuse)
{
    return complain("'-%s' (--%s) is not supported: %s", option->name, option->long_name,
                    option->flag);
}

/* `flag` lists the values that ask for what Kiln does anyway. */
HANDLER(accept_only)
{
    g_autofree char *reason = g_strconcat("Kiln can honour only: ", option->flag, NULL);
    return is_one_of(value, option->flag) || refuse_value(option, value, reason);
}

HANDLER(to_source)
{
    return pass(invocation->source_flags, option->flag, value);
}

HANDLER(to_host)
{
    return pass(invocation->host_flags, option->flag, value);
}

HANDLER(to_device)
{
    return pass(invocation->device_flags, option->flag, value);
}

HANDLER(to_linker)
{
    return pass(invocation->link_flags, option->flag, value);
}

HANDLER(to_dependencies)
{
    if (option->goal == GOAL_PREPROCESS)
        invocation->goal = GOAL_PREPROCESS;
    return pass(invocation->dependency_flags, option->flag, value);
}

HANDLER(add_include)
{
    return is_toolkit_include(value) ? replace(&invocation->toolkit, value)
                                     : to_source(invocation, option, value);
}

HANDLER(add_library)
{
    return replace_toolkit_library(invocation->link_flags, value) ||
           to_linker(invocation, option, value);
}

HANDLER(set_output)
{
    return replace(&invocation->output, value);
}

HANDLER(set_output_folder)
{
    return replace(&invocation->output_folder, value);
}

HANDLER(set_standard)
{
    if (!g_regex_match_simple("^(c|gnu)\\+\\+(03|98|11|14|17|20|23|0x|1y|1z|2a)$", value, 0, 0))
        return refuse_value(option, value, "it is no C++ standard");
    /* Kiln's headers need C++11, which has nearly all of its predecessors. */
    bool old = g_str_has_suffix(value, "03") || g_str_has_suffix(value, "98");
    return replace(&invocation->standard, old ? "gnu++11" : value);
}

HANDLER(set_language)
{
    if (!is_one_of(value, "c c++ cu"))
        return refuse_value(option, value, "the languages are c, c++ and cu");
    return replace(&invocation->language, value);
}

static bool parse_truth(const struct option *option, const char *value, bool *ret)
{
    *ret = g_str_equal(value, "true");
    return *ret || g_str_equal(value, "false") ||
           refuse_value(option, value, "the value is true or false");
}

HANDLER(set_relocatable)
{
    return parse_truth(option, value, &invocation->relocatable);
}

HANDLER(compile_device_code)
{
    invocation->relocatable = g_str_equal(option->name, "dc");
    return set_goal(invocation, option, value);
}

HANDLER(set_device_form)
{
    invocation->device_form = option->name;
    return set_goal(invocation, option, value);
}

HANDLER(set_contraction)
{
    bool allowed;
    return parse_truth(option, value, &allowed) && (allowed || to_device(invocation, option, NULL));
}

HANDLER(set_precision)
{
    g_ptr_array_add(invocation->device_flags, g_strdup_printf("--%s=%s", option->long_name, value));
    return accept_only(invocation, option, value);
}

HANDLER(set_default_stream)
{
    if (g_str_equal(value, "per-thread"))
        add_word(invocation->source_flags, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM");
    return accept_only(invocation, option, value);
}

HANDLER(note_architecture)
{
    invocation->architecture = MAX(invocation->architecture, architecture_named(value));
    return true;
}

HANDLER(set_verbose)
{
    invocation->dry_run |= g_str_equal(option->name, "dryrun");
    return invocation->verbose = true;
}

HANDLER(forward_unknown)
{
    return invocation->forward_unknown = true;
}

HANDLER(set_errors)
{
    if (g_str_equal(value, "all-warnings"))
        add_word(invocation->host_flags, "-Werror");
    return true;
}

HANDLER(add_run_argument)
{
    add_word(invocation->run_arguments, value);
    return true;
}

static bool split_words(const char *text, char ***ret)
{
    g_autoptr(GError) error = NULL;
    if (g_shell_parse_argv(text, NULL, ret, &error))
        return true;
    *ret = g_new0(char *, 1);
    return error->code == G_SHELL_ERROR_EMPTY_STRING ||
           complain("cannot split '%s' into words: %s", text, error->message);
}

static const struct option *find_option(const char *word, const char **ret_value);

/* The host's compiler also takes these joined to their values. */
static const struct option *find_host_folder(const char *word, const char **ret_value)
{
    static const struct option kinds[] = {
        { "iquote", .handle = add_include, "-iquote" },
        { "idirafter", .handle = add_include, "-idirafter" },
        { "isystem", .handle = add_include, "-isystem" },
    };
    for (const struct option *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++) {
        if (g_str_has_prefix(word, kind->flag)) {
            const char *rest = word + strlen(kind->flag);
            *ret_value = *rest ? rest + (*rest == '=') : NULL;
            return kind;
        }
    }
    return NULL;
}

/* Both sides of a .cu file must read it alike, so what the preprocessor needs goes to both. */
static bool add_host_words(struct invocation *invocation, char **words)
{
    for (char **word = words; *word; word++) {
        if (is_one_of(*word, "-m32 -mx32 -fshort-enums -fshort-wchar -funsigned-char "
                             "-fno-signed-char -mms-bitfields") ||
            g_str_has_prefix(*word, "-fpack-struct"))
            return complain("'%s' is not supported: host and device code would disagree on types",
                            *word);
        const char *value;
        const struct option *option = find_host_folder(*word, &value) ?: find_option(*word, &value);
        bool ours = option &&
                    is_one_of(option->name, "I D U l L isystem iquote idirafter include") &&
                    !g_str_equal(*word, "-lineinfo");
        ours |= option && option->handle == set_standard && value && strstr(value, "++");
        if (ours && !value && !(value = *++word))
            return complain("'%s' needs a value", word[-1]);
        if (ours && !option->handle(invocation, option, value))
            return false;
        if (!ours)
            add_word(invocation->host_flags, *word);
    }
    return true;
}

HANDLER(add_host_flags)
{
    g_auto(GStrv) words = NULL;
    return split_words(value, &words) && add_host_words(invocation, words);
}

HANDLER(add_linker_flags)
{
    g_auto(GStrv) words = NULL;
    bool valid = split_words(value, &words);
    for (char **word = words; *word; word++)
        pass(invocation->link_flags, "-Xlinker", *word);
    return valid;
}

/* clang compiles both sides whatever is named, but an MPI wrapper also stands for its flags. */
HANDLER(set_host_compiler)
{
    g_autofree char *name = g_path_get_basename(value), *shown = NULL;
    if (!g_str_has_prefix(name, "mpi") || g_file_test(value, G_FILE_TEST_IS_DIR))
        return true;
    g_autoptr(GError) error = NULL;
    int status;
    if (!g_spawn_sync(NULL, (char *[]){ (char *)value, "-show", NULL }, NULL, G_SPAWN_SEARCH_PATH,
                      NULL, NULL, &shown, NULL, &status, &error) ||
        !g_spawn_check_wait_status(status, &error))
        return complain("cannot ask '%s' for its flags: %s", value, error->message);
    g_auto(GStrv) words = NULL;
    return split_words(shown, &words) && (!words[0] || add_host_words(invocation, words + 1));
}

HANDLER(read_options)
{
    static int depth;
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    if (depth == MAX_FILE_DEPTH)
        return complain("'%s' is inside %d other files of options", value, depth);
    if (!g_file_get_contents(value, &text, NULL, &error))
        return complain("%s", error->message);
    g_auto(GStrv) words = NULL;
    depth++;
    bool valid =
        split_words(g_strdelimit(text, "\r", ' '), &words) && parse_words(invocation, words);
    depth--;
    return valid;
}

static const struct option options[] = {
    { "h", "help", SWITCH, set_goal, .goal = GOAL_HELP },
    { "V", "version", SWITCH, set_goal, .goal = GOAL_VERSION },
    { "print-toolkit", "print-toolkit", SWITCH, set_goal, .goal = GOAL_TOOLKIT },
    { "c", "compile", SWITCH, set_goal, .goal = GOAL_COMPILE },
    { "dc", "device-c", SWITCH, compile_device_code, .goal = GOAL_COMPILE },
    { "dw", "device-w", SWITCH, compile_device_code, .goal = GOAL_COMPILE },
    { "dlink", "device-link", SWITCH, set_goal, .goal = GOAL_DEVICE_LINK },
    { "link", "link", SWITCH, set_goal, .goal = GOAL_LINK },
    { "lib", "lib", SWITCH, set_goal, .goal = GOAL_ARCHIVE },
    { "run", "run", SWITCH, set_goal, .goal = GOAL_RUN },
    { "run-args", "run-args", LIST, add_run_argument },
    { "E", "preprocess", SWITCH, set_goal, .goal = GOAL_PREPROCESS },
    { "o", "output-file", VALUE, set_output },
    { "odir", "output-directory", VALUE, set_output_folder },
    { "x", "x", VALUE, set_language },
    { "optf", "options-file", LIST, read_options },
    { "v", "verbose", SWITCH, set_verbose },
    { "dryrun", "dryrun", SWITCH, set_verbose },

    { "M", "generate-dependencies", SWITCH, to_dependencies, "-M", GOAL_PREPROCESS },
    { "MM", "generate-nonsystem-dependencies", SWITCH, to_dependencies, "-MM", GOAL_PREPROCESS },
    { "MD", "generate-dependencies-with-compile", SWITCH, to_dependencies, "-MD" },
    { "MMD", "generate-nonsystem-dependencies-with-compile", SWITCH, to_dependencies, "-MMD" },
    { "MP", "generate-dependency-targets", SWITCH, to_dependencies, "-MP" },
    { "MF", "dependency-output", VALUE, to_dependencies, "-MF" },
    { "MT", "dependency-target-name", VALUE, to_dependencies, "-MT" },

    { "I", "include-path", LIST, add_include, "-I" },
    { "isystem", "system-include", LIST, add_include, "-isystem" },
    { "include", "pre-include", LIST, to_source, "-include" },
    { "D", "define-macro", LIST, to_source, "-D" },
    { "U", "undefine-macro", LIST, to_source, "-U" },
    { "std", "std", VALUE, set_standard },
    { "rdc", "relocatable-device-code", VALUE, set_relocatable },
    { "use_fast_math", "use_fast_math", SWITCH, to_device, "--use_fast_math" },
    { "fmad", "fmad", VALUE, set_contraction, "--fmad=false" },

    { "O", "optimize", VALUE, to_host, "-O" },
    { "g", "debug", SWITCH, to_host, "-g" },
    { "pg", "profile", SWITCH, to_host, "-pg" },
    { "w", "disable-warnings", SWITCH, to_host, "-w" },
    { "Wreorder", "Wreorder", SWITCH, to_host, "-Wreorder" },
    { "Wno-deprecated-declarations", "Wno-deprecated-declarations", SWITCH, to_host,
      "-Wno-deprecated-declarations" },
    { "Werror", "Werror", LIST, set_errors },
    { "Xcompiler", "compiler-options", LIST, add_host_flags },
    { "ccbin", "compiler-bindir", VALUE, set_host_compiler },
    { "forward-unknown-to-host-compiler", "forward-unknown-to-host-compiler", SWITCH,
      forward_unknown },
    { "forward-unknown-to-host-linker", "forward-unknown-to-host-linker", SWITCH, forward_unknown },
    { "forward-unknown-opts", "forward-unknown-opts", SWITCH, forward_unknown },

    { "l", "library", LIST, add_library, "-l" },
    { "L", "library-path", LIST, to_linker, "-L" },
    { "shared", "shared", SWITCH, to_linker, "-shared" },
    { "Xlinker", "linker-options", LIST, add_linker_flags },

    { "m", "machine", VALUE, accept_only, "64" },
    { "ftz", "ftz", VALUE, set_precision, "true false" },
    { "prec-div", "prec-div", VALUE, set_precision, "true false" },
    { "prec-sqrt", "prec-sqrt", VALUE, accept_only, "true false" },
    { "default-stream", "default-stream", VALUE, set_default_stream, "legacy null per-thread" },
    { "ptx", "ptx", SWITCH, set_device_form, .goal = GOAL_DEVICE_CODE },
    { "cubin", "cubin", SWITCH, set_device_form, .goal = GOAL_DEVICE_CODE },
    { "fatbin", "fatbin", SWITCH, set_device_form, .goal = GOAL_DEVICE_CODE },
    { "optix-ir", "optix-ir", SWITCH, refuse, "Kiln makes no code for a GPU" },
    { "cuda", "cuda", SWITCH, refuse, "kcc makes no intermediate source" },

    { "arch", "gpu-architecture", VALUE, note_architecture },
    { "code", "gpu-code", VALUE },
    { "gencode", "generate-code", VALUE, note_architecture },
    { "G", "device-debug", SWITCH },
    { "lineinfo", "generate-line-info", SWITCH },
    { "dopt", "dopt", VALUE },
    { "dlto", "dlink-time-opt", SWITCH },
    { "t", "threads", VALUE },
    { "split-compile", "split-compile", VALUE },
    { "maxrregcount", "maxrregcount", VALUE },
    { "Xptxas", "ptxas-options", VALUE },
    { "Xnvlink", "nvlink-options", VALUE },
    { "Xfatbin", "fatbin-options", VALUE },
    { "Xcudafe", "cudafe-options", VALUE },
    { "cudart", "cudart", VALUE },
    { "cudadevrt", "cudadevrt", VALUE },
    { "restrict", "restrict", SWITCH },
    { "extended-lambda", "extended-lambda", SWITCH },
    { "expt-extended-lambda", "expt-extended-lambda", SWITCH },
    { "expt-relaxed-constexpr", "expt-relaxed-constexpr", SWITCH },
    { "extra-device-vectorization", "extra-device-vectorization", SWITCH },
    { "res-usage", "resource-usage", SWITCH },
    { "src-in-ptx", "source-in-ptx", SWITCH },
    { "no-compress", "no-compress", SWITCH },
    { "lto", "lto", SWITCH },
    { "opt-info", "optimization-info", VALUE },
    { "Ofc", "Ofast-compile", VALUE },
    { "objtemp", "objdir-as-tempdir", SWITCH },
    { "keep", "keep", SWITCH },
    { "save-temps", "save-temps", SWITCH },
    { "keep-dir", "keep-dir", VALUE },
    { "allow-unsupported-compiler", "allow-unsupported-compiler", SWITCH },
    { "diag-suppress", "diag-suppress", VALUE },
    { "diag-warn", "diag-warn", VALUE },
    { "diag-error", "diag-error", VALUE },
    { "Wdefault-stream-launch", "Wdefault-stream-launch", SWITCH },
    { "Wmissing-launch-bounds", "Wmissing-launch-bounds", SWITCH },
    { "split-compile-extended", "split-compile-extended", VALUE },
    { "compress-mode", "compress-mode", VALUE },
    { "static-global-template-stub", "static-global-template-stub", VALUE },
    { "nodlink", "no-device-link", SWITCH },
    { "ewp", "extensible-whole-program", SWITCH },
    { "m64", "m64", SWITCH },
    { "err-no", "display-error-number", SWITCH },
    { "Wno-deprecated-gpu-targets", "Wno-deprecated-gpu-targets", SWITCH },
    { "Wext-lambda-captures-this", "Wext-lambda-captures-this", SWITCH },
};

static bool has_name(const char *name, const char *word, size_t length)
{
    return strlen(name) == length && strncmp(name, word, length) == 0;
}

static const struct option *find_option(const char *word, const char **ret_value)
{
    if (word[0] != '-')
        return NULL;
    const char *name = word + (word[1] == '-' ? 2 : 1);
    size_t length = strcspn(name, "=");
    *ret_value = name[length] ? name + length + 1 : NULL;
    for (const struct option *option = options; option < options + G_N_ELEMENTS(options); option++)
        if (has_name(option->name, name, length) || has_name(option->long_name, name, length))
            return option->form == SWITCH && *ret_value ? NULL : option;

    /* Only a number is joined to -m or -t, since the host's compiler has many such flags. */
    *ret_value = word + 2;
    bool joins = word[1] && (strchr("IDULlOox", word[1]) ||
                             (strchr("mt", word[1]) && g_ascii_isdigit(word[2])));
    for (const struct option *option = options; option < options + G_N_ELEMENTS(options); option++)
        if (joins && has_name(option->name, word + 1, 1))
            return option;
    return NULL;
}

/* A comma stays if it is escaped, quoted, in brackets or part of a flag such as -Wl,-z,now. */
static bool handle_list(struct invocation *invocation, const struct option *option,
                        const char *value)
{
    g_autoptr(GString) item = g_string_new("");
    bool quoted = false;
    int brackets = 0;
    for (const char *c = value;; c++) {
        quoted ^= *c == '"';
        brackets += (*c == '(' || *c == '{') - (*c == ')' || *c == '}');
        bool splits = *c == ',' && !quoted && brackets == 0 &&
                      !g_regex_match_simple("(^| )-W[alp](,\\S*)?$", item->str, 0, 0);
        if (*c && (!splits || (option->handle == add_host_flags && c[1] != '-' && c[1]))) {
            g_string_append_c(item, c[0] == '\\' && c[1] == ',' ? *++c : *c);
            continue;
        }
        if (item->len > 0 && !option->handle(invocation, option, item->str))
            return false;
        if (!*c)
            return true;
        g_string_truncate(item, 0);
    }
}

static bool add_other(struct invocation *invocation, char *word)
{
    if (word[0] != '-') {
        if (!strstr(word, "lib") || !strchr(word, '.') ||
            !replace_toolkit_library(invocation->link_flags, word))
            add_word(invocation->inputs, word);
        return true;
    }
    if (invocation->forward_unknown)
        return add_host_words(invocation, (char *[]){ word, NULL });
    return complain("'%s' is not an option of kcc; for one of the host's compiler, use -Xcompiler",
                    word);
}

static bool parse_words(struct invocation *invocation, char **words)
{
    /* It applies to the words before it too. */
    for (char **word = words; *word; word++)
        invocation->forward_unknown |= word[0][0] == '-' && strstr(*word, "-forward-unknown-");

    for (char **word = words; *word; word++) {
        const char *value;
        const struct option *option = find_option(*word, &value);
        if (!option) {
            if (!add_other(invocation, *word))
                return false;
            continue;
        }
        if (option->form != SWITCH && !value && !(value = *++word))
            return complain("'%s' needs a value", word[-1]);
        if (option->handle &&
            !(option->form == LIST ? handle_list : option->handle)(invocation, option, value))
            return false;
    }
    return true;
}

static bool parse_variable(struct invocation *invocation, const char *name)
{
    g_auto(GStrv) words = NULL;
    return split_words(g_getenv(name) ?: "", &words) && parse_words(invocation, words);
}

bool invocation_parse(struct invocation *invocation, char **arguments)
{
    bool valid = parse_variable(invocation, "NVCC_PREPEND_FLAGS") &&
                 parse_words(invocation, arguments) &&
                 parse_variable(invocation, "NVCC_APPEND_FLAGS");
    invocation->architecture = invocation->architecture ?: HIGHEST_ARCHITECTURE;
    /* As in nvcc, these go before a -c in any place. */
    if (invocation->device_form && invocation->goal == GOAL_COMPILE)
        invocation->goal = GOAL_DEVICE_CODE;
    invocation->has_terminal = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    g_autofree char *prefix = installed_path(".");
    g_autofree char *cccl = find_cccl(prefix, invocation->toolkit);
    if (cccl)
        pass(invocation->source_flags, "-isystem", cccl);
    return valid;
}

void print_usage(void)
{
    puts("Usage: kcc [OPTION]... FILE...\n"
         "Builds CUDA programs that run on Kiln, from .cu, .c, .cpp, .o, .a and .so files.\n"
         "It takes nvcc's options, in their short and long forms:\n"
         "\n"
         "  -c, -dc, -E, -M, -lib, -run   stop after compiling, preprocessing or archiving; run\n"
         "  -cubin, -fatbin, -ptx         write device code alone, for cuModuleLoad()\n"
         "  -o FILE, -odir FOLDER         where the result goes\n"
         "  -I, -D, -U, -include, -std    for host and device code\n"
         "  -O, -g, -Xcompiler FLAGS      for host code\n"
         "  --use_fast_math, -fmad=false  for device code\n"
         "  -rdc=true                     let device code use that of other files\n"
         "  -l, -L, -shared, -Xlinker     for the linker\n"
         "  -arch, -gencode               set __CUDA_ARCH__\n"
         "  -G, -lineinfo, -Xptxas, ...   accepted; they only tune for a GPU\n"
         "  -v, --dryrun                  show the commands\n"
         "  --print-toolkit               print a folder to use as CUDA_PATH\n"
         "  --version, --help");
}
