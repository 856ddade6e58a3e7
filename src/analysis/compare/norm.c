/* Takes a vote on every slot. Those that do not know abstain. */
#include "analysis/compare/norm.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct ballot {
    const char *leader, *first;
    size_t margin, voters, votes;
};

/* Boyer and Moore's vote: the first round finds the only possible winner, the second counts. */
static void cast(struct ballot *ballot, const char *value, bool counting)
{
    bool agrees = ballot->leader && !strcmp(ballot->leader, value);

    if (counting) {
        ballot->voters++;
        ballot->votes += agrees;
    } else if (!ballot->margin) {
        *ballot = (struct ballot){value, ballot->first ? ballot->first : value, .margin = 1};
    } else {
        ballot->margin = agrees ? ballot->margin + 1 : ballot->margin - 1;
    }
}

static bool vote(const struct peerlane_profile *const *members, size_t count,
                 struct ballot *ballots)
{
    const struct peerlane_profile *model = members[0];
    size_t slots = slot_count(model);
    struct alignment alignment;

    for (size_t turn = 0; turn < 2 * count; turn++) {
        const struct peerlane_profile *member = members[turn < count ? turn : turn - count];

        if (!profiles_align(model, member, &alignment))
            return false;
        for (size_t slot = 0; slot < slots; slot++) {
            const char *value = slot_text(member, aligned_slot(model, member, &alignment, slot));

            if (value)
                cast(&ballots[slot], value, turn >= count);
        }
    }
    return true;
}

static void fill(struct profile_builder *builder, const struct peerlane_profile *model,
                 const struct ballot *ballots)
{
    struct peerlane_profile *norm = builder->profile;

    memcpy(norm->pairs, model->pairs, model->pair_count * sizeof(*norm->pairs));
    for (size_t i = 0; i < model->node_count; i++) {
        struct node *node = &norm->nodes[i];

        *node = model->nodes[i];
        node->label = profile_add_text(builder, profile_text(model, node->label));
        node->name = profile_add_text(builder, profile_text(model, node->name));
    }
    for (size_t slot = 0; slot < slot_count(norm); slot++) {
        const struct ballot *ballot = &ballots[slot];

        norm->undecided[slot] = 2 * ballot->votes <= ballot->voters;
        norm->slots[slot] =
            profile_add_text(builder, norm->undecided[slot] ? ballot->first : ballot->leader);
    }
    norm->hardware = profile_add_text(builder, peerlane_profile_hardware(model));
}

int norm_new(const struct peerlane_profile *const *members, size_t count,
             struct peerlane_profile **out)
{
    const struct peerlane_profile *model = members[0];
    struct peerlane_profile *norm = malloc(sizeof(*norm));
    struct profile_builder builder = {.profile = norm};

    if (!norm)
        return -ENOMEM;
    *norm = (struct peerlane_profile){
        .node_count = model->node_count,
        .pair_count = model->pair_count,
        .first_root = model->first_root,
        .ports = model->ports,
        .incomplete = model->incomplete,
        .undecided = calloc(slot_count(model), sizeof(bool)),
    };

    struct ballot *ballots = arena_alloc(&builder.arena, slot_count(model) * sizeof(*ballots));
    if (profile_allocate(norm) && norm->undecided && ballots && vote(members, count, ballots))
        fill(&builder, model, ballots);
    else
        builder.arena.failed = true;
    return profile_finish(&builder, out);
}
