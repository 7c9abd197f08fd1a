/**
 * libkiln: runs OpenCL C and CUDA kernels on the CPU cores that kilnd manages.
 *
 * Unless an entry says otherwise, a function
 * - may be called from any thread, though not on a handle that another thread is releasing;
 * - returns KILN_OK or a code, and then leaves the details in kiln_last_report();
 * - writes its `ret` outputs only on success;
 * - does not wait for submitted commands.
 * Functions that release a handle accept NULL. Zero is the default of each field that the caller
 * fills. A struct of options starts with its own `size`, so that later releases can add fields, and
 * one that the library returns by pointer may grow at its end. Of the handles, only
 * modules survive fork().
 */
#ifndef KILN_H
#define KILN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KILN_API __attribute__((visibility("default")))

typedef struct kiln_context kiln_context; /**< One connection, with its own memory. */
typedef struct kiln_module kiln_module;   /**< Compiled kernels, tied to no context or CPU. */
typedef struct kiln_program kiln_program; /**< A module loaded in a context, with its globals. */
typedef struct kiln_kernel kiln_kernel;   /**< One kernel of a program, which owns it. */
typedef struct kiln_buffer kiln_buffer;
typedef struct kiln_stream kiln_stream;
typedef struct kiln_event kiln_event;

/** The release of the library, such as "1.0.0". */
KILN_API const char *kiln_version(void);

/* Errors --------------------------------------------------------------------------------------- */

typedef enum kiln_code {
    KILN_OK = 0,
    KILN_ERROR_INVALID = 1, /**< A wrong handle, option, argument or range. */
    KILN_ERROR_LIMIT = 2,   /**< Past one of the device's limits or a quota. */
    KILN_ERROR_NO_MEMORY = 3,
    KILN_ERROR_SYSTEM = 4,       /**< The operating system refused. */
    KILN_ERROR_DISCONNECTED = 5, /**< No daemon answers, or it went away. */
    KILN_ERROR_PROTOCOL = 6,
    KILN_ERROR_PERMISSION = 7,
    KILN_ERROR_NOT_FOUND = 8,
    KILN_ERROR_UNSUPPORTED = 9,
    KILN_ERROR_BUILD = 10,     /**< A compile or link error, or a damaged module. */
    KILN_ERROR_PLACEMENT = 11, /**< A barrier's participants cannot all be live. */
    KILN_ERROR_MEMORY_FAULT = 12,
    KILN_ERROR_STACK_OVERFLOW = 13,
    KILN_ERROR_TRAP = 14,
    KILN_ERROR_ASSERTION = 15,
    KILN_ERROR_DIVERGENCE = 16, /**< A barrier that cannot complete. */
    KILN_ERROR_TIMEOUT = 17,
    KILN_ERROR_CANCELLED = 18,
    KILN_ERROR_EXECUTOR_LOST = 19,
    KILN_ERROR_DEPENDENCY = 20, /**< The stream waited for an event that failed. */
    KILN_ERROR_HOST = 21,       /**< A host step or a user event reported failure. */
    KILN_ERROR_RACE = 22,       /**< This and the next three are only ever findings. */
    KILN_ERROR_OUT_OF_BOUNDS = 23,
    KILN_ERROR_UNINITIALIZED = 24,
    KILN_ERROR_DIVISION_BY_ZERO = 25,
} kiln_code;

/** A code's name in messages and JSON, such as "out-of-bounds". */
KILN_API const char *kiln_code_name(kiln_code code);

typedef struct kiln_location {
    const char *file; /**< NULL where unknown. */
    uint32_t line, column;
} kiln_location;

typedef struct kiln_note {
    kiln_location location;
    const char *sentence;
} kiln_note;

/** An error, or a finding of the checker. */
typedef struct kiln_error {
    kiln_code code;
    const char *sentence;
    const char *text;   /**< All of it as a compiler would print it, with a final newline. */
    const char *kernel; /**< NULL if no kernel is to blame. */
    uint64_t command;   /**< Its number in the stream, or zero. */
    kiln_location location;
    const uint32_t *block, *unit; /**< x, y and z, or NULL where unknown. */
    const kiln_note *notes;
    size_t note_count;
    uint64_t count;   /**< How often a finding occurred in its launch. */
    uint64_t address; /**< What a memory fault tried to reach, or zero. */
} kiln_error;

/** Why a call failed: one error of its own, or all that it drained from a sink, in order. */
typedef struct kiln_report {
    const kiln_error *const *errors;
    size_t error_count;
    uint64_t more_errors; /**< Those beyond the first 64. */
    uint64_t skipped;     /**< Commands that did not run because of them. */
    const char *text;     /**< All of it, ready to print. */
} kiln_report;

/** The report of this thread's latest failed call, valid until its next one. Never NULL. */
KILN_API const kiln_report *kiln_last_report(void);

/**
 * Starts a detached thread that is like the library's own: it takes none of the program's signals,
 * and does not keep the process alive after the program's last thread.
 */
KILN_API kiln_code kiln_run_in_background(const char *name, void *(*run)(void *), void *data);

/* Contexts ------------------------------------------------------------------------------------- */

typedef enum kiln_engine {
    KILN_ENGINE_DEFAULT = 0, /**< $KILN_ENGINE, else simd, else fibers if simd cannot. */
    KILN_ENGINE_SIMD = 1,
    KILN_ENGINE_FIBERS = 2,
} kiln_engine;

typedef enum kiln_placement {
    KILN_PLACEMENT_DEFAULT = 0,
    KILN_PLACEMENT_SPREAD = 1,      /**< One unit on each worker. */
    KILN_PLACEMENT_COOPERATIVE = 2, /**< All blocks live at once. */
} kiln_placement;

typedef enum kiln_level {
    KILN_LEVEL_NONE = 0,
    KILN_LEVEL_WARP = 1,
    KILN_LEVEL_BLOCK = 2,
    KILN_LEVEL_CLUSTER = 3,
    KILN_LEVEL_GRID = 4,
} kiln_level;

typedef enum kiln_context_flag {
    /** A spoiled buffer stays so until it is written anew, and fails launches that read it. */
    KILN_CONTEXT_LASTING_MARKS = 1,
    /** A promise that no command touches a buffer that it was not given. A failure then spoils no
     * other, and a freed buffer waits for no other command. */
    KILN_CONTEXT_NAMED_BUFFERS_ONLY = 2,
} kiln_context_flag;

/** The handlers run on a library thread, before the launch ends, and must not call the library. */
typedef struct kiln_context_options {
    size_t size;
    const char *socket; /**< NULL: $KILN_SOCKET, the system's, or the user's own daemon. */
    const char *name;   /**< Shown by `kctl status`. NULL: the program's. */
    /** What kernels print. NULL: it goes to standard output. */
    void (*on_output)(const char *text, size_t length, void *data);
    /** The checker's findings. NULL: they go to standard error, each fault only once. */
    void (*on_finding)(const kiln_error *finding, void *data);
    void *data;
    uint64_t flags; /**< kiln_context_flag bits. */
} kiln_context_options;

typedef struct kiln_device {
    const char *cpu_model;
    const char *release; /**< The daemon's. */
    uint32_t workers;
    uint32_t clock_mhz;
    uint32_t vector_bytes; /**< Of the registers that simd code uses. */
    uint32_t warp_units;
    kiln_placement placement; /**< What barrier kernels get by default. */
    bool shares_memory;       /**< False over a socket that passes no descriptors. */
    uint64_t cache_bytes;
    uint64_t memory_bytes; /**< The quota for all buffers, and so for one. */
    uint64_t buffer_alignment;
    uint32_t max_units_per_block;
    uint32_t max_blocks_per_cluster;
    uint64_t max_blocks_per_dimension;
    uint64_t max_shared_bytes;   /**< For a block. */
    uint64_t max_private_bytes;  /**< For a unit. */
    uint64_t max_argument_bytes; /**< For a launch. */
    uint64_t max_source_bytes;
    uint64_t max_output_bytes; /**< What one launch may print. */
    uint64_t max_buffers;      /**< This and the next two are for a context. */
    uint64_t max_streams;
    uint64_t max_queued_commands;
    uint64_t max_image_width;
    uint64_t max_image_height; /**< Also for its depth or layers. */
} kiln_device;

/** Connects, and starts a per-user daemon if none answers. `options` may be NULL. */
KILN_API kiln_code kiln_context_open(const kiln_context_options *options, kiln_context **ret);

/**
 * Waits for the context's streams, then releases it with all its programs, buffers, streams and
 * events, whatever it returns. User events that are still pending fail. A host step cannot close
 * its own context or stream: that is refused, and releases nothing.
 * @return The errors that nobody had read, as a drain does.
 */
KILN_API kiln_code kiln_context_close(kiln_context *context);

/** Takes back KILN_CONTEXT_NAMED_BUFFERS_ONLY for later commands. The first call waits for the
 * daemon's answer. */
KILN_API kiln_code kiln_context_allow_unnamed_buffers(kiln_context *context);

/** Valid while the context is open. */
KILN_API const kiln_device *kiln_context_device(const kiln_context *context);

/** The number that `kctl status` shows for the context. */
KILN_API uint64_t kiln_context_id(const kiln_context *context);

/** How many findings the checker has delivered to the context. */
KILN_API uint64_t kiln_context_finding_count(const kiln_context *context);

/* Images and samplers -------------------------------------------------------------------------- */
/* An image is a way to see a buffer's bytes, and both are only ever arguments of a launch. */

typedef enum kiln_image_type {
    KILN_IMAGE_NONE = 0,
    KILN_IMAGE_1D = 1,
    KILN_IMAGE_1D_ARRAY = 2,
    KILN_IMAGE_2D = 3,
    KILN_IMAGE_2D_ARRAY = 4,
    KILN_IMAGE_3D = 5,
} kiln_image_type;

/** What a pixel holds, in the order of memory. This and the next are numbered as in SPIR-V. */
typedef enum kiln_channel_order {
    KILN_ORDER_R = 0,
    KILN_ORDER_A = 1,
    KILN_ORDER_RG = 2,
    KILN_ORDER_RA = 3,
    KILN_ORDER_RGBA = 5,
    KILN_ORDER_BGRA = 6,
    KILN_ORDER_ARGB = 7,
    KILN_ORDER_INTENSITY = 8, /**< One channel for all four components. */
    KILN_ORDER_LUMINANCE = 9, /**< One for red, green and blue. */
    KILN_ORDER_DEPTH = 13,
    KILN_ORDER_SRGBA = 17,
    KILN_ORDER_SBGRA = 18,
    KILN_ORDER_ABGR = 19,
} kiln_channel_order;

/** Kernels see an SNORM as a float from -1 to 1, and a UNORM as one from 0 to 1. */
typedef enum kiln_channel_type {
    KILN_CHANNEL_SNORM8 = 0,
    KILN_CHANNEL_SNORM16 = 1,
    KILN_CHANNEL_UNORM8 = 2,
    KILN_CHANNEL_UNORM16 = 3,
    KILN_CHANNEL_INT8 = 7,
    KILN_CHANNEL_INT16 = 8,
    KILN_CHANNEL_INT32 = 9,
    KILN_CHANNEL_UINT8 = 10,
    KILN_CHANNEL_UINT16 = 11,
    KILN_CHANNEL_UINT32 = 12,
    KILN_CHANNEL_FLOAT16 = 13,
    KILN_CHANNEL_FLOAT32 = 14,
} kiln_channel_type;

typedef struct kiln_format {
    kiln_channel_order order;
    kiln_channel_type type;
} kiln_format;

/** In bytes. Zero if Kiln has no such format. */
KILN_API size_t kiln_pixel_size(kiln_format format);

/**
 * Makes the pixel that a kernel would write, as a pattern for kiln_fill(). `colour` is red, green,
 * blue and alpha: 32-bit integers if the channels are INT or UINT, else floats. For the order
 * DEPTH, one is enough.
 */
KILN_API kiln_code kiln_pixel_encode(kiln_format format, const void *colour, void *ret_pixel);

typedef struct kiln_image {
    size_t size;
    kiln_image_type type;
    kiln_format format;
    uint64_t width, height, depth; /**< An array's layers are its depth. Unused ones are ignored. */
    uint64_t row_pitch, slice_pitch; /**< As in a kiln_region, and whole pixels. */
} kiln_image;

typedef enum kiln_filter { KILN_FILTER_NEAREST = 0, KILN_FILTER_LINEAR = 1 } kiln_filter;

/** What a read outside the image gives. */
typedef enum kiln_addressing {
    KILN_ADDRESSING_NONE = 0,   /**< As CLAMP, but the checker reports it. */
    KILN_ADDRESSING_CLAMP = 1,  /**< The nearest pixel. */
    KILN_ADDRESSING_BORDER = 2, /**< A pixel of zeros. */
    KILN_ADDRESSING_REPEAT =
        3, /**< This and the next are CLAMP unless coordinates are normalized. */
    KILN_ADDRESSING_MIRROR = 4,
} kiln_addressing;

typedef struct kiln_sampler {
    size_t size;
    bool is_normalized; /**< Coordinates run from 0 to 1, and do not count pixels. */
    kiln_filter filter;
    kiln_addressing addressing[3]; /**< Along x, y and z. */
} kiln_sampler;

/* Textures ------------------------------------------------------------------------------------- */
/* CUDA's texture and surface objects: images behind a number, which a kernel may find anywhere. */

/** At most one of the first four. */
typedef enum kiln_texture_flag {
    KILN_TEXTURE_SURFACE = 1,   /**< Its offset and pitches are multiples of 16 bytes. */
    KILN_TEXTURE_LINE = 2,      /**< A 1D image for tex1Dfetch(). */
    KILN_TEXTURE_CUBE = 4,      /**< The six layers of a 2D array are a cube's faces. */
    KILN_TEXTURE_CUBES = 8,     /**< Each six are a layer of cubes. */
    KILN_TEXTURE_SEAMLESS = 16, /**< A filter reaches over a face's edge into the next. */
    KILN_TEXTURE_BLENDS_LEVELS = 32,
    KILN_TEXTURE_SRGB = 64, /**< For UNORM8, in all but the fourth channel. */
} kiln_texture_flag;

typedef struct kiln_texture_level {
    kiln_buffer *buffer;
    uint64_t offset;
    const kiln_image *image;
} kiln_texture_level;

typedef struct kiln_texture_options {
    size_t size;
    const kiln_texture_level *levels; /**< The finest first. They differ only in their extents. */
    size_t level_count;
    uint32_t flags; /**< kiln_texture_flag bits. */
    /** Not for a surface or a line. Cubes and levels always have normalized coordinates. */
    const kiln_sampler *sampler;
    float border[4]; /**< For a format of integers, their bits. */
    float level_bias, lowest_level, highest_level;
} kiln_texture_options;

/** Gives what a kernel takes as a cudaTextureObject_t. The buffers must outlive it. */
KILN_API kiln_code kiln_texture_create(kiln_context *context, const kiln_texture_options *options,
                                       uint64_t *ret);

/** The launches that use it must have ended. A later one that does so faults. */
KILN_API kiln_code kiln_texture_destroy(kiln_context *context, uint64_t texture);

/* Modules -------------------------------------------------------------------------------------- */

typedef enum kiln_language {
    KILN_LANGUAGE_OPENCL = 0,
    KILN_LANGUAGE_CUDA = 1,
    /** A binary, so `text` needs its `length`. It gives a module of OpenCL, and takes its options.
     * `-constant=ID=VALUE` sets a specialisation constant: to a number, or after 0x to its bits. */
    KILN_LANGUAGE_SPIRV = 2,
    /** These two give a module of CUDA. NVVM IR is text or bitcode, which needs its `length`. */
    KILN_LANGUAGE_PTX = 3,
    KILN_LANGUAGE_NVVM = 4,
} kiln_language;

/** An extension of OpenCL or, if its name starts with "__opencl_c_", a feature of OpenCL C. */
typedef struct kiln_extension {
    const char *name;
    uint32_t major_version;
} kiln_extension;

/** Those that Kiln has, counted from zero. NULL past the last. */
KILN_API const kiln_extension *kiln_opencl_extension(size_t index);

typedef enum kiln_module_kind {
    KILN_MODULE_EXECUTABLE = 0,
    KILN_MODULE_OBJECT = 1, /**< May call functions that it does not define; must be linked. */
    KILN_MODULE_LIBRARY = 2,
} kiln_module_kind;

typedef struct kiln_header {
    const char *name; /**< As `#include` spells it. */
    const char *text;
} kiln_header;

typedef struct kiln_source {
    size_t size;
    kiln_language language;
    kiln_module_kind kind;
    const char *path; /**< The file to read or, with `text`, the name that messages give it. */
    const char *text;
    size_t length;              /**< Of `text`. Zero: up to its NUL. */
    const char *const *options; /**< -D, -I, -cl-std= and the like, one word each. */
    size_t option_count;
    const kiln_header *headers;
    size_t header_count;
} kiln_source;

typedef enum kiln_parameter_kind {
    KILN_PARAMETER_VALUE = 0,
    KILN_PARAMETER_POINTER = 1,
    KILN_PARAMETER_SHARED = 2, /**< OpenCL's __local pointer. */
    KILN_PARAMETER_IMAGE = 3,
    KILN_PARAMETER_SAMPLER = 4,
} kiln_parameter_kind;

typedef enum kiln_scalar {
    KILN_SCALAR_OTHER = 0, /**< A struct, or void. */
    KILN_SCALAR_BOOL = 1,
    KILN_SCALAR_INT8 = 2,
    KILN_SCALAR_UINT8 = 3,
    KILN_SCALAR_INT16 = 4,
    KILN_SCALAR_UINT16 = 5,
    KILN_SCALAR_INT32 = 6,
    KILN_SCALAR_UINT32 = 7,
    KILN_SCALAR_INT64 = 8,
    KILN_SCALAR_UINT64 = 9,
    KILN_SCALAR_FLOAT16 = 10,
    KILN_SCALAR_FLOAT32 = 11,
    KILN_SCALAR_FLOAT64 = 12,
} kiln_scalar;

typedef enum kiln_qualifier {
    KILN_QUALIFIER_CONST = 1,
    KILN_QUALIFIER_RESTRICT = 2,
    KILN_QUALIFIER_VOLATILE = 4,
    KILN_QUALIFIER_CONSTANT_SPACE = 8,
    KILN_QUALIFIER_READ_ONLY = 16, /**< An image has this, or the next, or neither. */
    KILN_QUALIFIER_WRITE_ONLY = 32,
} kiln_qualifier;

typedef struct kiln_parameter {
    const char *name;
    const char *type_name; /**< As written, such as "float4*". */
    kiln_parameter_kind kind;
    uint32_t size; /**< Of the parameter itself. */
    /** An element is the value, or what the pointer points to: `lanes` scalars and any padding. */
    kiln_scalar scalar;
    uint32_t lanes;
    uint32_t element_size; /**< Zero if unknown. */
    uint32_t qualifiers;   /**< kiln_qualifier bits. */
    kiln_image_type image_type;
    uint32_t offset; /**< Where a struct of all the parameters would have it. */
} kiln_parameter;

typedef struct kiln_signature {
    const char *name;   /**< As a user writes it, such as "scale<float>". */
    const char *symbol; /**< Unique in the module: the mangled name, in CUDA. */
    const char *attributes;
    const kiln_parameter *const *parameters;
    size_t parameter_count;
    const uint32_t *required_block, *required_cluster; /**< x, y and z, or NULL. */
    uint32_t max_units_per_block;                      /**< The kernel's own bound, or zero. */
    kiln_level widest_barrier;
    uint64_t shared_bytes; /**< Static shared memory. */
    uint64_t private_bytes;
    bool uniform_blocks;         /**< OpenCL demands that the block divides the global size. */
    uint32_t required_sub_group; /**< In units: 8, 16 or 32. Zero: a sub-group is a warp. */
} kiln_signature;

typedef struct kiln_module_info {
    kiln_language language;
    kiln_module_kind kind;
    const kiln_signature *const *kernels;
    size_t kernel_count;
    uint64_t globals_bytes;
    const char *log;   /**< The compiler's warnings. */
    const void *bytes; /**< The module as it can be stored; every later release opens it. */
    size_t byte_count;
    /** CUDA files that were rewritten from nvcc's dialect, by their real paths. A compiler of their
     * host code needs these texts too. */
    const kiln_header *mended;
    size_t mended_count;
    /** For `extern "C" __device__` pointers named __kiln_name_0, __kiln_name_1 and so on in a CUDA
     * source, the symbol of the kernel or variable that each starts at. */
    const char *const *named_symbols;
    size_t named_symbol_count;
} kiln_module_info;

/**
 * Compiles in a child process, unless the user's cache has the result. Blocks meanwhile.
 * @return KILN_ERROR_BUILD with the compiler's messages as the report's text, or
 *         KILN_ERROR_INVALID for an option that is not known.
 */
KILN_API kiln_code kiln_module_compile(const kiln_source *source, kiln_module **ret);

/** SPIR-V needs a program that is optional. @return KILN_ERROR_UNSUPPORTED, with what to install.
 */
KILN_API kiln_code kiln_spirv_check_support(void);

typedef struct kiln_constant {
    uint32_t id, size;
} kiln_constant;

/** Lists the specialisation constants of SPIR-V. Blocks like a compile. The caller free()s them. */
KILN_API kiln_code kiln_spirv_constants(const void *bytes, size_t byte_count, kiln_constant **ret,
                                        size_t *ret_count);

/** Joins objects and libraries into an executable or a library. Blocks like a compile. */
KILN_API kiln_code kiln_module_link(kiln_module *const *parts, size_t count, kiln_module_kind kind,
                                    kiln_module **ret);

/** Opens a copy of what kiln_module_info.bytes held. */
KILN_API kiln_code kiln_module_open(const void *bytes, size_t byte_count, kiln_module **ret);

/** Valid while the module is. */
KILN_API const kiln_module_info *kiln_module_describe(const kiln_module *module);

/** Finds a kernel by its symbol, by its name, or by as much of the name as is unique. */
KILN_API kiln_code kiln_module_find(const kiln_module *module, const char *name, size_t *ret_index);

/** Programs that were loaded from the module keep it alive. */
KILN_API void kiln_module_release(kiln_module *module);

typedef struct kiln_variant_options {
    size_t size;
    kiln_engine engine;
    uint32_t block[3]; /**< All zero: the kernel's required block, or else 256 by 1 by 1. */
} kiln_variant_options;

typedef struct kiln_variant {
    kiln_engine engine;
    const char *explanation; /**< By source line: what the engine did, or why simd could not. */
    const void *bytes;       /**< A Variant message of kiln.proto. */
    size_t byte_count;
} kiln_variant;

/** Builds native code for this machine's CPU, as a launch would. The caller free()s the result. */
KILN_API kiln_code kiln_module_build_variant(kiln_module *module, size_t kernel_index,
                                             const kiln_variant_options *options,
                                             kiln_variant **ret);

/* Programs ------------------------------------------------------------------------------------- */

/** Each program has its own copy of the module's global variables. */
KILN_API kiln_code kiln_program_load(kiln_context *context, kiln_module *module,
                                     kiln_program **ret);

/** Launches that were submitted still run. */
KILN_API void kiln_program_release(kiln_program *program);

/** `name` is as for kiln_module_find(). */
KILN_API kiln_code kiln_program_kernel(kiln_program *program, const char *name, kiln_kernel **ret);

/** Finds a global variable by name or symbol. The program owns the buffer. */
KILN_API kiln_code kiln_program_global(kiln_program *program, const char *name,
                                       kiln_buffer **ret_buffer, uint64_t *ret_offset,
                                       uint64_t *ret_size);

KILN_API const kiln_signature *kiln_kernel_signature(const kiln_kernel *kernel);

/* Buffers -------------------------------------------------------------------------------------- */

/**
 * A new buffer reads as zero. If it fits only once freed buffers are gone, this waits for their
 * commands, unless those stand still for ten seconds behind an event or a host step.
 */
KILN_API kiln_code kiln_buffer_create(kiln_context *context, uint64_t size, kiln_buffer **ret);

/** Likewise, but it starts as a copy of `size` bytes at `contents`. */
KILN_API kiln_code kiln_buffer_create_from(kiln_context *context, const void *contents,
                                           uint64_t size, kiln_buffer **ret);

/**
 * Makes a buffer whose content is the program's memory at `host`, which must outlive the commands
 * that use it. Kernels work on a copy, and only the bytes that they change go back. That happens
 * before the stream's next command that is no launch or fill.
 */
KILN_API kiln_code kiln_buffer_wrap(kiln_context *context, void *host, uint64_t size,
                                    kiln_buffer **ret);

/**
 * The memory lives until the commands submitted so far have ended. A later command that names the
 * buffer is refused into its stream's sink.
 */
KILN_API void kiln_buffer_free(kiln_buffer *buffer);

/** Likewise, but of other streams' commands it outlives only those that were given the buffer. */
KILN_API kiln_code kiln_buffer_free_after(kiln_stream *stream, kiln_buffer *buffer);

/** Says that the program will use most of it in place: that is faster, and fork() copies it. */
KILN_API void kiln_buffer_expect_use(kiln_buffer *buffer);

KILN_API uint64_t kiln_buffer_size(const kiln_buffer *buffer);

/** The buffer's address in kernels and, if the device shares memory, in this process too. */
KILN_API uint64_t kiln_buffer_address(const kiln_buffer *buffer);

/** The live buffer that holds `address`, or NULL. Leaves the last report alone. */
KILN_API kiln_buffer *kiln_buffer_at(kiln_context *context, uint64_t address);

/* Streams -------------------------------------------------------------------------------------- */
/*
 * Submitting fails only for what the client can see, such as a null handle or a lost connection.
 * Anything else goes to the stream's sink, and later commands are skipped until a call that drains
 * returns the errors: kiln_stream_sync(), kiln_stream_close(), kiln_read(), kiln_map(), or a
 * blocking kiln_transfer() or kiln_access(). Commands are sent within a millisecond.
 *
 * What a failed or skipped command could have written is spoiled. The next read, copy or map of it
 * fails with the first cause, on any stream and even after a drain, unless it is written anew.
 */

KILN_API kiln_code kiln_stream_open(kiln_context *context, kiln_stream **ret);

/** Drains, then releases the stream whatever it returns. */
KILN_API kiln_code kiln_stream_close(kiln_stream *stream);

/** Sends what was submitted now, without waiting for the batch to fill. */
KILN_API kiln_code kiln_stream_flush(kiln_stream *stream);

/** Waits for what was submitted, and drains. */
KILN_API kiln_code kiln_stream_sync(kiln_stream *stream);

/** Whether kiln_stream_sync() would find nothing left to wait for. */
KILN_API kiln_code kiln_stream_is_idle(kiln_stream *stream, bool *ret_idle);

/**
 * How many calls have drained errors from the stream. One is counted before any later command is
 * seen to end, so a thread can tell whether another has taken the errors of its commands.
 */
KILN_API uint64_t kiln_stream_failed_drains(const kiln_stream *stream);

/**
 * When a context's streams have more work than it has cores, the higher priority goes first, from
 * the next block on. A new stream has zero. It takes nothing from other contexts.
 */
KILN_API kiln_code kiln_stream_set_priority(kiln_stream *stream, int32_t priority);

/** Ends the stream's running and queued work, with KILN_ERROR_CANCELLED in its sink. */
KILN_API kiln_code kiln_stream_cancel(kiln_stream *stream);

/**
 * Until the group ends, no other thread drains the stream. So a command fails with the wait before
 * it, and the event after it with the command. A call that drains ends the caller's group.
 */
KILN_API kiln_code kiln_stream_begin_group(kiln_stream *stream);

/** Does nothing unless this thread has a group open on the stream. */
KILN_API void kiln_stream_end_group(kiln_stream *stream);

typedef enum kiln_argument_kind {
    KILN_ARGUMENT_VALUE = 0,   /**< `size` bytes at `value`. */
    KILN_ARGUMENT_BUFFER = 1,  /**< `offset` bytes into `buffer`; NULL is the null pointer. */
    KILN_ARGUMENT_ADDRESS = 2, /**< `address` as it is, unchecked. */
    KILN_ARGUMENT_SHARED = 3,  /**< `size` bytes of each block's shared memory. */
    KILN_ARGUMENT_RANGE = 4,   /**< As BUFFER, and the kernel keeps to `size` bytes from there. */
    KILN_ARGUMENT_IMAGE = 5,   /**< The kiln_image at `value`, `offset` bytes into `buffer`. */
    KILN_ARGUMENT_SAMPLER = 6, /**< The kiln_sampler at `value`. */
} kiln_argument_kind;

typedef struct kiln_argument {
    kiln_argument_kind kind;
    const void *value;
    uint64_t size;
    kiln_buffer *buffer;
    union {
        uint64_t offset;
        uint64_t address;
    };
} kiln_argument;

typedef enum kiln_launch_flag {
    KILN_LAUNCH_CHECK = 1,        /**< Run under the checker, as $KILN_CHECK=1 does. */
    KILN_LAUNCH_BENIGN_RACES = 2, /**< Also report equal stores and the volatile warp idiom. */
    /** Where the call would compile, it does nothing and returns KILN_ERROR_NOT_FOUND. */
    KILN_LAUNCH_IF_BUILT = 4,
} kiln_launch_flag;

/**
 * Each list has `dimensions` extents, or is NULL where it is not given; zero never means "unset".
 * Give `grid` or `global_size`. Without `block`, a grid gets the kernel's required block or one
 * unit, and for a global size Kiln picks. With a zero in either, nothing runs.
 */
typedef struct kiln_launch_options {
    size_t size;
    uint32_t dimensions; /**< 1 to 3. */
    const uint64_t *grid;
    const uint64_t *global_size;
    const uint64_t *global_offset;
    const uint64_t *block;
    const uint64_t *cluster;
    const kiln_argument *arguments; /**< Copied before the call returns. */
    size_t argument_count;
    uint64_t dynamic_shared_bytes;
    kiln_placement placement;
    kiln_engine engine;
    uint32_t flags;         /**< kiln_launch_flag bits. */
    double timeout_seconds; /**< Zero: $KILN_TIMEOUT, or none. */
} kiln_launch_options;

/**
 * Submits a launch. A kernel's first use with a block shape, or with other formats or samplers, may
 * block to compile.
 */
KILN_API kiln_code kiln_launch(kiln_stream *stream, kiln_kernel *kernel,
                               const kiln_launch_options *options);

typedef struct kiln_launch_plan {
    size_t size;
    kiln_engine engine;
    uint32_t block[3];
    uint32_t max_units_per_block; /**< With this placement. */
    uint64_t max_resident_blocks; /**< For a grid barrier or a cooperative launch. */
    bool polls;                   /**< A unit may wait in a loop for what another writes. */
} kiln_launch_plan;

/** Says how a launch would run, building the code that it needs. The caller sets `plan->size`. */
KILN_API kiln_code kiln_plan_launch(kiln_kernel *kernel, const kiln_launch_options *options,
                                    kiln_launch_plan *plan);

/** Submits a write. `data` is copied before the call returns. */
KILN_API kiln_code kiln_write(kiln_stream *stream, kiln_buffer *buffer, uint64_t offset,
                              const void *data, uint64_t size);

/** Waits, drains and reads. If it returns an error, `data` is untouched. */
KILN_API kiln_code kiln_read(kiln_stream *stream, kiln_buffer *buffer, uint64_t offset, void *data,
                             uint64_t size);

/**
 * Waits, drains and gives the buffer's own memory, valid until the buffer is freed. There is no
 * unmap. @return KILN_ERROR_UNSUPPORTED unless the device shares memory.
 */
KILN_API kiln_code kiln_map(kiln_stream *stream, kiln_buffer *buffer, void **ret);

typedef enum kiln_access_flag {
    KILN_ACCESS_READ = 1,      /**< Fails if the bytes are spoiled. */
    KILN_ACCESS_OVERWRITE = 2, /**< Counts as a write of them all. */
    KILN_ACCESS_END = 4,       /**< Ends the use that an earlier call began, and begins none. */
} kiln_access_flag;

/**
 * Submits a command that moves nothing, for a program that uses a part of a buffer in place.
 * `uses` has kiln_access_flag bits. With `blocking`, the call waits and drains like kiln_read().
 * Until the use ends, fork() copies those bytes for the child.
 */
KILN_API kiln_code kiln_access(kiln_stream *stream, kiln_buffer *buffer, uint64_t offset,
                               uint64_t size, uint32_t uses, bool blocking);

/**
 * Slices of rows, `offset` bytes into `buffer` or, where that is NULL, past `host`. A pitch is the
 * distance in bytes from one start to the next; zero leaves no gap.
 */
typedef struct kiln_region {
    kiln_buffer *buffer;
    void *host;
    uint64_t offset;
    uint64_t row_pitch, slice_pitch;
} kiln_region;

/** A plain range of n bytes is { n, 1, 1 }: with a zero anywhere, an extent is empty. */
typedef struct kiln_extent {
    uint64_t row_bytes, rows, slices;
} kiln_extent;

/** As kiln_access(), for the rows of a buffer's region. */
KILN_API kiln_code kiln_access_region(kiln_stream *stream, const kiln_region *region,
                                      const kiln_extent *extent, uint32_t uses, bool blocking);

/**
 * Submits a copy between two regions. Host memory must stay valid until the command has ended, and
 * is untouched if that is skipped. With `blocking`, the call waits and drains like kiln_read().
 */
KILN_API kiln_code kiln_transfer(kiln_stream *stream, const kiln_region *to,
                                 const kiln_region *from, const kiln_extent *extent, bool blocking);

/** Submits a fill of each row of a buffer's region with a pattern of up to 128 bytes. */
KILN_API kiln_code kiln_fill(kiln_stream *stream, const kiln_region *to, const kiln_extent *extent,
                             const void *pattern, size_t pattern_size);

/**
 * Runs once, on a library thread, and holds the stream meanwhile. If the step is `skipped`, it
 * should only release `data`. Any result but KILN_OK goes to the sink.
 */
typedef kiln_code kiln_host_function(void *data, bool skipped);

/** Submits a step. If this call fails, `function` never runs. */
KILN_API kiln_code kiln_host_step(kiln_stream *stream, kiln_host_function *function, void *data);

/* Events --------------------------------------------------------------------------------------- */

/** Submits a new event, which completes, or fails, when the stream reaches it. */
KILN_API kiln_code kiln_event_record(kiln_stream *stream, kiln_event **ret);

/** Makes a user event: pending until kiln_event_complete(). Released while pending, it fails. */
KILN_API kiln_code kiln_event_create(kiln_context *context, kiln_event **ret);

/** Completes a user event, once. With a `failure` sentence it fails instead. */
KILN_API kiln_code kiln_event_complete(kiln_event *event, const char *failure);

/** Submits a wait for an event of the same context. */
KILN_API kiln_code kiln_stream_wait_event(kiln_stream *stream, kiln_event *event);

/** Waits for the event. If it failed, returns the first cause; no sink is drained. */
KILN_API kiln_code kiln_event_wait(kiln_event *event);

/** Does not wait. Returns the first cause if the event has failed, as kiln_event_wait() does. */
KILN_API kiln_code kiln_event_is_pending(kiln_event *event, bool *ret_pending);

/** Waits for the event and gives its time in nanoseconds on the daemon's CLOCK_MONOTONIC. */
KILN_API kiln_code kiln_event_time(kiln_event *event, uint64_t *ret_ns);

/** Runs once, on a library thread, and holds no stream. `cause` is NULL on success. */
typedef void kiln_event_function(void *data, const kiln_error *cause);

/** Calls `function` when the event is no longer pending, even if it was released meanwhile. */
KILN_API kiln_code kiln_event_notify(kiln_event *event, kiln_event_function *function, void *data);

KILN_API void kiln_event_release(kiln_event *event);

/* The daemon ----------------------------------------------------------------------------------- */
/* These block for the answer, open no context and start no daemon. `socket` may be NULL. */

/** What `kctl status --json` prints. The caller free()s it. */
KILN_API kiln_code kiln_daemon_status(const char *socket, char **ret_json);

/** Records the pool's activity as Chrome trace events. The caller free()s the text. */
KILN_API kiln_code kiln_daemon_trace(const char *socket, double seconds, char **ret_json);

/** Cancels a context's work, or with zero all that the user may. Counts the streams it ends. */
KILN_API kiln_code kiln_daemon_cancel(const char *socket, uint64_t context_id, uint64_t *ret_count);

#ifdef __cplusplus
}
#endif

#endif
