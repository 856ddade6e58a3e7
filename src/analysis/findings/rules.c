/* The table of findings. Within a severity they are shown in this order. */
#include "analysis/findings/check.h"

extern const struct rule acs_redirect_rule;

const struct rule *const rules[] = {
    &acs_redirect_rule,
};

const size_t rule_count = COUNT_OF(rules);
