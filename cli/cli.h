/* What the commands share. The program uses only the library's public header. */
#pragma once

#include <peerlane.h>
#include <sysexits.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at, first) __attribute__((format(printf, format_at, first)))

enum option_flag {
    OPTION_FROM = 1 << 0,
    OPTION_JSON = 1 << 1,
    OPTION_WITH = 1 << 2,
    OPTION_ASSUME = 1 << 3,
    OPTION_WAKE = 1 << 4,
    OPTION_RUNTIMES = 1 << 5,
    OPTION_NO_RUNTIMES = 1 << 6,
    OPTION_OUTPUT = 1 << 7,
    OPTIONS_OF_REPORTS = OPTION_FROM | OPTION_JSON | OPTION_ASSUME | OPTION_WAKE | OPTION_RUNTIMES |
                         OPTION_NO_RUNTIMES,
};

/* An option that one command alone takes. `value` names its argument, or is NULL for a switch. */
struct own_option {
    const char *name, *value, *help;
};

struct setting {
    const char *name, *value;
};

struct request {
    const struct command *command;
    char **operands;
    size_t operand_count;
    unsigned given;  /* enum option_flag */
    unsigned paired; /* a bit for each enum peerlane_kind that --with named */
    const char *output;
    const char **inputs, **assumptions;
    struct setting *settings; /* the own options that were given */
    size_t input_count, assumption_count, setting_count;
};

struct command {
    const char *name, *operands, *summary;
    size_t least_operands, most_operands;
    unsigned options;                          /* enum option_flag */
    const struct own_option *own_options;      /* NULL, or ending in a NULL name */
    enum peerlane_runtimes runtimes;           /* unless an option says otherwise */
    int (*run)(const struct request *request); /* returns the exit status */
};

extern const struct command check_command, p2p_command, topo_command, fix_command, explain_command,
    list_command, id_command, info_command, memory_command, bench_command, verify_command,
    snapshot_command, diff_command, fleet_command, export_command, log_command;

/* The last value given for an own option; "" for a switch; NULL if it was not given. */
const char *request_setting(const struct request *request, const char *name);

/* Prints "peerlane: " and the message, made safe for a terminal. Returns `status`. */
int complain(int status, const char *format, ...) PRINTF_LIKE(2, 3);
_Noreturn void out_of_memory(void);
/* Ends the program if an allocation failed. */
void *checked(void *pointer);

/* The library options that the request stands for, without its inputs. */
struct peerlane_options *request_options(const struct request *request, unsigned parts);
/* The exit status for what a load returned. */
int status_of_load(int error);
/* Opens and frees the options. These return 0, or an exit status after saying why. */
int open_with(struct peerlane_options *options, struct peerlane **out);
/* Loads `parts` of the request's machine, and the paths of the first `named` operands. */
int open_machine(const struct request *request, unsigned parts, size_t named,
                 struct peerlane **out);
int find_device(const struct peerlane *system, const char *name,
                const struct peerlane_device **out);

/* These print the `chosen` device, or all for NULL. */
typedef void json_printer(const struct request *request, const struct peerlane *system,
                          const struct peerlane_device *chosen);
typedef void text_printer(const struct peerlane *system, const struct peerlane_device *chosen);
/* The whole of a command whose one operand, if given, is a device. */
int report_on_devices(const struct request *request, unsigned parts, json_printer *print_json,
                      text_printer *print_text);

/* An attribute's text, or `fallback` if it is not known. */
const char *text_of(const struct peerlane_device *device, enum peerlane_attr attr,
                    const char *fallback);
uint64_t number_of(const struct peerlane_device *device, enum peerlane_attr attr,
                   uint64_t fallback);
/* Known, and true. */
bool flag_of(const struct peerlane_device *device, enum peerlane_attr attr);
