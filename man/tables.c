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

int main(int argc, char **argv)
{
    if (argc != 2 || strcmp(argv[1], "attributes") != 0)
        return 64;
    print_attributes();
    return fflush(stdout) != 0;
}
