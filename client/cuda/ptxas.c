/* Takes the place of NVIDIA's ptxas, which Triton runs: makes an image of a PTX file. */
#include "client/cuda/image.h"
#include "config.h"

#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

/* Those without a letter only tune code for a GPU. Long names may have one dash, as in nvcc. */
static const struct option options[] = {
    { "output-file", required_argument, NULL, 'o' },
    { "o", required_argument, NULL, 'o' },
    { "gpu-name", required_argument, NULL, 'a' },
    { "arch", required_argument, NULL, 'a' },
    { "compile-only", no_argument, NULL, 'c' },
    { "c", no_argument, NULL, 'c' },
    { "version", no_argument, NULL, 'V' },
    { "V", no_argument, NULL, 'V' },
    { "verbose", no_argument },
    { "v", no_argument },
    { "generate-line-info", no_argument },
    { "lineinfo", no_argument },
    { "device-debug", no_argument },
    { "g", no_argument },
    { "suppress-debug-info", no_argument },
    { "m64", no_argument },
    { "fmad", required_argument },
    { "opt-level", required_argument },
    { "regAllocOptLevel", required_argument },
    { "maxrregcount", required_argument },
    { NULL },
};

static void write_image(const kiln_module *module, unsigned architecture, const char *path)
{
    size_t size;
    char *image = image_write(module, &(struct image_recipe){ architecture }, &size);
    FILE *file = image ? fopen(path, "wb") : NULL;
    if (!file || fwrite(image, 1, size, file) != size || fclose(file) != 0)
        err(EXIT_FAILURE, "cannot write %s", path);
    free(image);
}

int main(int argc, char **argv)
{
    kiln_source source = { sizeof source, KILN_LANGUAGE_PTX };
    const char *output = "elf.o"; /* As NVIDIA's. */
    unsigned architecture = 0;
    for (int option; (option = getopt_long_only(argc, argv, "O:", options, NULL)) != -1;) {
        switch (option) {
        case 'o':
            output = optarg;
            break;
        case 'a':
            architecture = strtoul(optarg + strcspn(optarg, "0123456789"), NULL, 10);
            break;
        case 'c':
            source.kind = KILN_MODULE_OBJECT;
            break;
        case 'V':
            /* Callers choose their version of PTX by the release. */
            puts("ptxas: Kiln " KILN_VERSION "\nCUDA assembler, release 12.5, V12.5.0");
            return EXIT_SUCCESS;
        case '?':
            return EXIT_USAGE;
        default:
            break;
        }
    }
    if (optind != argc - 1)
        errx(EXIT_USAGE, "usage: ptxas [--gpu-name sm_NN] [-c] [-o CUBIN] FILE.ptx");

    source.path = argv[optind];
    kiln_module *module;
    if (kiln_module_compile(&source, &module) != KILN_OK) {
        (void)fputs(kiln_last_report()->text, stderr);
        return EXIT_FAILURE;
    }
    write_image(module, architecture, output);
    kiln_module_release(module);
    return EXIT_SUCCESS;
}
