#include "client/kctl/npy.h"
#include "client/kctl/scalar.h"
#include "tests/kctl/shell.h"

typedef struct npy npy_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(npy_t, npy_clear)

TestSuite(npy, .init = fixture_make_folder, .fini = fixture_stop, .timeout = 120);

static bool load(const char *name, struct npy *array, GError **error)
{
    g_autofree char *path = g_build_filename(fixture.folder, name, NULL);
    return npy_load(path, array, error);
}

Test(npy, reads_and_writes_again_every_form_that_numpy_writes)
{
    run_numpy("import itertools\n"
              "types = ['?', 'i1', 'u1', 'i2', 'u2', 'i4', 'u4', 'i8', 'u8', 'f2', 'f4', 'f8',\n"
              "         'c8', 'c16']\n"
              "shapes = [(), (0,), (5,), (2, 0, 3), (2, 3, 4), (1, 2, 1, 3, 2)]\n"
              "forms = list(itertools.product(types, '<>', shapes, 'CF'))\n"
              "forms += [(np.dtype([('é', 'u1'), ('b', 'f8', 2)], align=True), '<', (2, 3), 'F')]\n"
              "for n, (kind, ends, shape, order) in enumerate(forms):\n"
              "    numbers = np.arange(1, 1 + np.prod(shape)).reshape(shape)\n"
              "    array = numbers.astype(np.dtype(kind).newbyteorder(ends), order=order)\n"
              "    with open(f'{n}.npy', 'wb') as file:\n"
              "        np.lib.format.write_array(file, array, (1 + n % 3, 0))\n");
    unsigned count = 0;
    for (;; count++) {
        g_autofree char *path = g_strdup_printf("%s/%u.npy", fixture.folder, count);
        g_autofree char *again = g_strdup_printf("%s/%u.again", fixture.folder, count);
        g_auto(npy_t) array = { 0 };
        g_autoptr(GError) error = NULL;
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            break;
        cr_assert(npy_load(path, &array, &error) && npy_save(again, &array, &error), "%s",
                  error ? error->message : "");
    }
    cr_assert_eq(count, 14 * 2 * 6 * 2 + 1);
    g_autofree char *comparison =
        g_strdup_printf("for n in range(%u):\n"
                        "    first, again = np.load(f'{n}.npy'), np.load(f'{n}.again')\n"
                        "    assert again.dtype == first.dtype.newbyteorder('<'), n\n"
                        "    assert again.flags.c_contiguous and np.array_equal(first, again), n\n",
                        count);
    run_numpy(comparison);
}

Test(npy, names_the_cause_when_it_cannot_load)
{
    run_numpy("np.save('objects', np.array([{}]))\n"
              "np.save('strings', np.array(['a']))\n"
              "np.savez('archive', a=np.arange(3))\n"
              "np.savetxt('text.npy', np.arange(3))\n"
              "np.save('whole', np.arange(3))\n"
              "whole = open('whole.npy', 'rb').read()\n"
              "open('short.npy', 'wb').write(whole[:-1])\n"
              "open('headless.npy', 'wb').write(whole[:20])\n"
              "open('twice.npy', 'wb').write(whole + whole)\n"
              "open('future.npy', 'wb').write(whole[:6] + b'\\4' + whole[7:])\n"
              "huge = b'(4611686018427387904, 4), }'\n"
              "open('huge.npy', 'wb').write(whole.replace(b'(3,), }'.ljust(len(huge)), huge))\n");
    static const char *const cases[][2] = {
        { "objects.npy", "pickled" },     { "strings.npy", "dtype '<U1'" },
        { "archive.npz", ".npz" },        { "text.npy", "not a .npy file" },
        { "short.npy", "truncated" },     { "headless.npy", "inside its header" },
        { "twice.npy", "more than one" }, { "future.npy", "format is 4.0" },
        { "huge.npy", "more than 2^64" }, { "missing.npy", "No such file" },
        { ".", "Is a directory" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(npy_t) array = { 0 };
        g_autoptr(GError) error = NULL;
        cr_assert_not(load(cases[i][0], &array, &error), "%s loaded", cases[i][0]);
        expect_holds(error->message, cases[i][1]);
    }
}

Test(npy, gives_all_the_data_or_an_error_for_a_damaged_header)
{
    static const char header[] = "\x93NUMPY\1\0\x52\0{'descr': [('a', '<i2', (2,)), ('b', '|u1')],"
                                 "'fortran_order':True,'shape':(2, 3)}\n";
    static const char damage[] = "'\"()[]{},:\\09-L<>V\0\xff";
    enum { HEADER_BYTES = sizeof header - 1, DATA_BYTES = 30 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree char *path = g_build_filename(fixture.folder, "damaged.npy", NULL);
    for (int trial = 0; trial < 2000; trial++) {
        char bytes[HEADER_BYTES + DATA_BYTES] = { 0 };
        memcpy(bytes, header, HEADER_BYTES);
        for (int changes = MIN(trial, 1 + trial % 3); changes > 0; changes--) {
            int at = g_rand_int_range(random, 0, HEADER_BYTES);
            bytes[at] = damage[g_rand_int_range(random, 0, sizeof damage)];
        }
        cr_assert(g_file_set_contents_full(path, bytes, sizeof bytes, 0, 0600, NULL));
        g_auto(npy_t) array = { 0 };
        g_autoptr(GError) error = NULL;
        if (npy_load(path, &array, &error))
            cr_assert_eq(array.size, DATA_BYTES, "trial %d", trial);
        else
            cr_assert(trial > 0, "%s", error->message);
    }
}

Test(scalar, reads_back_exactly_what_it_prints, .timeout = 60)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 20000; trial++) {
        const struct scalar *type = scalar_of(KILN_SCALAR_INT8 + trial % 11);
        uint64_t bits = 0, again = 0;
        scalar_store_random(scalar_like('u', type->size), random, 0, &bits);
        char text[64] = "";
        FILE *memory = fmemopen(text, sizeof text, "w");
        scalar_print(type, &bits, memory);
        fclose(memory);
        cr_assert(scalar_parse(type, text, &again, NULL), "%s %s", type->name, text);
        cr_assert(again == bits || g_str_equal(text, "nan"), "%s %s", type->name, text);
    }
}

Test(scalar, refuses_what_the_type_cannot_hold, .timeout = 60)
{
    static const char *const cases[][2] = {
        { "char", "128" },
        { "char", "-129" },
        { "uint", "-1" },
        { "int", "1.5" },
        { "int", "1e3" },
        { "int", "" },
        { "bool", "2" },
        { "half", "70000" },
        { "float", "1e-60" },
        { "float", "1.5x" },
        { "ulong", "18446744073709551616" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        cr_expect_not(scalar_parse(scalar_named(cases[i][0]), cases[i][1], &(uint64_t){ 0 }, NULL),
                      "%s took '%s'", cases[i][0], cases[i][1]);
}
