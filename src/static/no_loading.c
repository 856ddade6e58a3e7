/*
 * Linked only into the static program, with ld --wrap. A shared object would bring a second libc
 * into that process, and crash it unless the host's happens to match, so none is loaded.
 */
#include <iconv.h>
#include <stddef.h>
#include <string.h>

void *refuse_library(const char *name, int flags) __asm__("__wrap_dlopen");
const char *refusal(void) __asm__("__wrap_dlerror");
iconv_t open_converter(const char *to, const char *from) __asm__("__wrap_iconv_open");
iconv_t libc_open_converter(const char *to, const char *from) __asm__("__real_iconv_open");

void *refuse_library(const char *name, int flags)
{
    (void)name;
    (void)flags;
    return NULL;
}

const char *refusal(void)
{
    return "this static build of peerlane has no runtimes; use the standalone one";
}

/* glibc's converter for UTF-16 is a shared object too. */
iconv_t open_converter(const char *to, const char *from)
{
    return libc_open_converter(to, strcmp(from, "UTF-16") ? from : "no such encoding");
}
