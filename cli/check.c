#include <ctype.h>

#include "findings.h"

enum {
    INDENT = 2,
    MOST_EVIDENCE = 10,
    MOST_INFO_EVIDENCE = 2,
};

static int exit_status(enum peerlane_severity status)
{
    static const int statuses[] = {
        [PEERLANE_SEVERITY_WARNING] = 1,
        [PEERLANE_SEVERITY_CRITICAL] = 2,
        [PEERLANE_SEVERITY_UNKNOWN] = 3,
    };

    return statuses[status];
}

static struct json_object *json_of_finding(const struct peerlane_finding *finding)
{
    struct json_object *object = json_new_object();
    const struct peerlane_device *device;
    const char *text;

    json_put(object, "id", json_new_text(peerlane_finding_id(finding)));
    json_put(object, "severity",
             json_new_text(peerlane_severity_name(peerlane_finding_severity(finding))));

    struct json_object *devices = json_put(object, "devices", json_new_array());
    for (size_t i = 0; (device = peerlane_finding_device(finding, i)); i++)
        json_append(devices, json_new_text(text_of(device, PEERLANE_ATTR_BDF,
                                                   text_of(device, PEERLANE_ATTR_LABEL, NULL))));
    json_put(object, "summary", json_new_text(peerlane_finding_summary(finding)));

    struct json_object *evidence = json_put(object, "evidence", json_new_array());
    for (size_t i = 0; (text = peerlane_finding_evidence(finding, i)); i++)
        json_append(evidence, json_new_text(text));
    json_put(object, "remedy", json_new_text(peerlane_finding_remedy(finding)));
    return object;
}

static void print_json(const struct request *request, const struct peerlane *system,
                       const struct peerlane_findings *findings)
{
    struct json_object *report = json_new_report(request, system);
    const struct peerlane_finding *finding;

    json_put(report, "status",
             json_new_text(peerlane_severity_name(peerlane_findings_status(findings))));

    struct json_object *array = json_put(report, "findings", json_new_array());
    for (size_t i = 0; (finding = peerlane_findings_at(findings, i)); i++)
        json_append(array, json_of_finding(finding));
    json_print(report);
}

static void print_severity(enum peerlane_severity severity)
{
    static const enum tint tints[] = {TINT_GOOD, TINT_FAINT, TINT_WARNING, TINT_WARNING, TINT_BAD};
    struct phrase name = phrase("%s", peerlane_severity_name(severity));

    for (char *letter = name.text; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    print_tinted(tints[severity], "%s", name.text);
}

/* Monitoring systems show the first line alone. */
static void print_status(const struct peerlane_findings *findings)
{
    enum peerlane_severity status = peerlane_findings_status(findings);
    const struct peerlane_finding *finding;

    print_severity(status);
    for (size_t i = 0; (finding = peerlane_findings_at(findings, i)); i++)
        if (peerlane_finding_severity(finding) > PEERLANE_SEVERITY_INFO)
            printf("%s%s", i ? ", " : ": ", peerlane_finding_id(finding));
    printf("%s\n", status == PEERLANE_SEVERITY_OK ? ": no fault found in the GPU data paths" : "");
}

static void print_finding(const struct peerlane_finding *finding)
{
    bool harmless = peerlane_finding_severity(finding) == PEERLANE_SEVERITY_INFO;
    size_t count = 0, most = harmless ? MOST_INFO_EVIDENCE : MOST_EVIDENCE;

    putchar('\n');
    print_severity(peerlane_finding_severity(finding));
    print_tinted(TINT_BOLD, " %s", peerlane_finding_id(finding));
    printf("\n%*s", INDENT, "");
    print_wrapped(INDENT, peerlane_finding_summary(finding));
    while (peerlane_finding_evidence(finding, count))
        count++;
    for (size_t i = 0; i < count; i++) {
        /* The last line is kept, since that is where a finding states its doubts. */
        if (i == most - 1 && count > most + 1) {
            printf("%*s- ... %zu more, which --json lists\n", INDENT, "", count - most);
            i = count - 1;
        }
        printf("%*s- ", INDENT, "");
        print_wrapped(INDENT + 2, peerlane_finding_evidence(finding, i));
    }
    if (!harmless)
        print_advice("  ", peerlane_finding_remedy(finding));
}

static void print_text(const struct peerlane *system, const struct peerlane_findings *findings)
{
    const struct peerlane_finding *finding;

    print_status(findings);
    print_overview(system, findings);
    for (size_t i = 0; (finding = peerlane_findings_at(findings, i)); i++)
        print_finding(finding);
    if (peerlane_findings_at(findings, 0))
        printf("\nFor what a finding means, run: peerlane explain %s\n",
               peerlane_finding_id(peerlane_findings_at(findings, 0)));
}

static int run(const struct request *request)
{
    struct peerlane_findings *findings;
    struct peerlane *system;
    int status = open_findings(request, &system, &findings);

    if (status)
        return status;
    if (request->given & OPTION_JSON)
        print_json(request, system, findings);
    else
        print_text(system, findings);
    status = exit_status(peerlane_findings_status(findings));
    peerlane_findings_free(findings);
    peerlane_close(system);
    return status;
}

const struct command check_command = {
    .name = "check",
    .operands = "",
    .summary = "What is wrong with the GPU data paths (the default)",
    .options = OPTIONS_OF_REPORTS | OPTION_WITH,
    .runtimes = PEERLANE_RUNTIMES_IF_NEEDED,
    .run = run,
};
