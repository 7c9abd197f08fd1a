#include "client/kctl/json.h"
#include "tests/kctl/shell.h"

#define RUN "kctl run shift.cl --grid 1 --block 4 out=zeros:4 "
#define RACY RUN "-DWAIT="
#define CLEAN RUN "'-DWAIT=barrier(CLK_LOCAL_MEM_FENCE)'"

static void start(void)
{
    fixture_start();
    save_text("shift.cl", "__kernel void shift(__global int *out)\n"
                          "{\n"
                          "    __local int ring[4];\n"
                          "    int i = get_local_id(0);\n"
                          "    ring[i] = i;\n"
                          "    WAIT;\n"
                          "    out[i] = ring[max(i - 1, 0)];\n"
                          "}\n");
}

TestSuite(check, .init = start, .fini = fixture_stop, .timeout = 300);

Test(check, turns_a_finding_of_run_into_status_1)
{
    expect_failure(shell(RACY " --check"), 1, ": race: ", "shift.cl:5:", "shift.cl:7:");
    cr_expect_str_eq(output_of(CLEAN " --check --print out"), "0 0 1 2");
}

Test(check, gathers_the_findings_of_children_whose_status_is_lost)
{
    struct run_result result =
        shell("kctl check --json found.json -- sh -c '" RACY ";" RACY "; :'");
    expect_failure(result, 1, ": race: ", "kctl check: 1 finding\n");

    g_autoptr(json_t) report = json_loads(shell("cat found.json").out, 0, NULL);
    const json_t *findings = json_object_get(report, "findings");
    cr_assert_eq(json_array_size(findings), 1);
    cr_expect(member_is(json_array_get(findings, 0), "code", "race"));
    cr_expect(member_is(json_array_get(findings, 0), "kernel", "shift"));
    cr_expect_geq(member_count(json_array_get(findings, 0), "count"), 2);
}

Test(check, reports_equal_stores_only_on_request)
{
    const char *run = "kctl run flag.cl --grid 1 --block 2 seen=0";
    save_text("flag.cl", "__kernel void flag(__global int *seen) { *seen = 1; }");
    expect_failure(shell("kctl check -- %s", run), 0, "no findings");
    expect_failure(shell("kctl check --benign-races -- %s", run), 1, "flag.cl:1:", ": race: ");
    expect_failure(shell("%s --benign-races", run), 1, ": race: ");
}

Test(check, otherwise_gives_the_programs_status)
{
    expect_failure(shell("kctl check -- " CLEAN), 0, "no findings");
    expect_failure(shell("kctl check -- sh -c 'exit 7'"), 7, "nothing was checked");
    expect_failure(shell("kctl check -- sh -c 'kill -TERM $$'"), 143, "status was 143");
    expect_failure(shell("kctl check -- ./missing"), 2, "missing");
}
