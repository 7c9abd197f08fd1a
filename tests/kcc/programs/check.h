/* A program of named cases: with a name it runs that case, and with none it lists them. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                                           \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : (fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition), exit(1)))
#define OK(call) CHECK((call) == cudaSuccess)
/* The error is also the last one, until that is read. */
#define FAILS(call, error)                                                                         \
    CHECK((call) == (error) && cudaGetLastError() == (error) && cudaGetLastError() == cudaSuccess)

struct test_case {
    const char *name;
    void (*run)();
    const test_case *next;
};
static const test_case *cases;

#define CASE(name)                                                                                 \
    static void name();                                                                            \
    static const test_case name##_case = { #name, name, cases };                                   \
    static const bool name##_listed = (cases = &name##_case);                                      \
    static void name()

int main(int argc, char **argv)
{
    for (const test_case *each = cases; each; each = each->next) {
        if (argc == 1)
            puts(each->name);
        else if (strcmp(argv[1], each->name) == 0)
            return each->run(), 0;
    }
    return argc > 1;
}
