/* Sets of CPUs, and the rule for system SVM. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/cpu_set.h"
#include "peerlane.h"

static void assert_reads_as(const struct cpu_set *set, const char *expected)
{
    char text[CPU_SET_TEXT];

    cpu_set_format(set, text);
    assert_string_equal(text, expected);
}

static void notations_agree(void **state)
{
    struct cpu_set set;

    (void)state;
    assert_true(cpu_set_parse_mask("1,00000001,8000010f", &set));
    assert_reads_as(&set, "0-3,8,31-32,64");
    assert_true(cpu_set_parse_ranges("0,1,5-6,8191", &set));
    assert_reads_as(&set, "0-1,5-6,8191");
    assert_true(cpu_set_parse_ranges("", &set));
    assert_reads_as(&set, "");
}

static void the_longest_set_fits(void **state)
{
    struct cpu_set set = {0}, again;
    char text[CPU_SET_TEXT];

    (void)state;
    for (size_t cpu = 0; cpu < MAX_CPUS; cpu++)
        if (cpu % 3)
            cpu_set_add(&set, cpu);
    cpu_set_format(&set, text);
    assert_true(cpu_set_parse_ranges(text, &again));
    assert_memory_equal(&set, &again, sizeof(set));
}

static void garbage_is_refused(void **state)
{
    static const char *const ranges[] = {NULL, "8192", "3-1", "1,", ",1", "1-", "2,1", "1 2"};
    static const char *const masks[] = {"", "f,", ",f", "100000000", "fg"};
    struct cpu_set set;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        assert_false(cpu_set_parse_ranges(ranges[i], &set));
    for (size_t i = 0; i < COUNT_OF(masks); i++)
        assert_false(cpu_set_parse_mask(masks[i], &set));
}

static void system_svm_needs_both(void **state)
{
    (void)state;
    assert_int_equal(peerlane_svm_capabilities(true, true), 4); /* as in OpenCL's cl.h */
    assert_int_equal(peerlane_svm_capabilities(true, false), 0);
    assert_int_equal(peerlane_svm_capabilities(false, true), 0);
    assert_int_equal(peerlane_svm_capabilities(false, false), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(notations_agree),
        cmocka_unit_test(the_longest_set_fits),
        cmocka_unit_test(garbage_is_refused),
        cmocka_unit_test(system_svm_needs_both),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
