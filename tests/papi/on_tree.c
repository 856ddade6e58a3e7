/* Makes the PAPI library read the tree that $TREE names, through the linker's --wrap. */
#include <peerlane.h>
#include <stdlib.h>

int open_really(const struct peerlane_options *,
                struct peerlane **) __asm__("__real_peerlane_open");
int open_tree(struct peerlane_options *, struct peerlane **) __asm__("__wrap_peerlane_open");

int open_tree(struct peerlane_options *options, struct peerlane **out)
{
    int error = peerlane_options_add_input(options, getenv("TREE"));

    return error ? error : open_really(options, out);
}
