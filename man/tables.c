/* Writes the manual pages that come from the library's own tables, as scdoc source. */
#include <peerlane.h>
#include <stdio.h>
#include <string.h>

static void print_escaped(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    for (; *text; text++)
        printf("%s%c", strchr("\\*_", *text) ? "\\" : "", *text);
    fputs(after, stdout);
}

static void print_attributes(void)
{
    static const char *const types[] = {"number", "string", "bool", "word", "list"};
    enum peerlane_attr attr;
    enum peerlane_type type;
    const char *word;

    puts("peerlane-attributes(7)\n\n# NAME\n\npeerlane-attributes - what Peerlane can know\n\n"
         "# DESCRIPTION\n\nEach attribute is shown with its name in JSON, its type and unit, and "
         "its\n"
         "constant for *peerlane_get_u64*(3). JSON gives an _id_ as four hex digits.\n");
    for (size_t i = 0; !peerlane_attr_at(i, &attr) && !peerlane_attr_type(attr, &type); i++) {
        print_escaped("*", peerlane_attr_name(attr), "* ");
        printf("(%s%s%s) ", types[type], *peerlane_attr_unit(attr) ? ", " : "",
               peerlane_attr_unit(attr));
        print_escaped("", peerlane_attr_symbol(attr), "\n");
        print_escaped("\t", peerlane_attr_description(attr), "");
        for (uint64_t value = 0; (word = peerlane_attr_word(attr, value)); value++)
            print_escaped(value ? ", " : ". One of: ", word, "");
        puts(".\n");
    }
    puts("# SEE ALSO\n\n*peerlane*(1), *peerlane_get_u64*(3)");
}

static void print_findings(void)
{
    static const char *const headings[] = {
        [PEERLANE_TOPIC_MEANING] = "",
        [PEERLANE_TOPIC_IMPACT] = "*Why it matters.* ",
        [PEERLANE_TOPIC_CONFIRMATION] = "*To confirm it.* ",
        [PEERLANE_TOPIC_REMEDY] = "*What helps.* ",
    };
    const char *id;

    puts("peerlane-findings(7)\n\n# NAME\n\npeerlane-findings - what each finding means\n\n# "
         "FINDINGS\n");
    for (size_t i = 0; (id = peerlane_rule_id(i)); i++) {
        printf("## %s (at most %s)\n\n", id, peerlane_severity_name(peerlane_rule_severity(id)));
        for (enum peerlane_topic topic = PEERLANE_TOPIC_MEANING; topic <= PEERLANE_TOPIC_REMEDY;
             topic++)
            print_escaped(headings[topic], peerlane_rule_text(id, topic), "\n\n");
    }
    puts("# SEE ALSO\n\n*peerlane-check*(1), *peerlane-explain*(1)");
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 64;
    if (!strcmp(argv[1], "attributes"))
        print_attributes();
    else
        print_findings();
    return fflush(stdout) != 0;
}
