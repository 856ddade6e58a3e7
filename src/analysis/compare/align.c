/* Matches the devices of two machines by what they are and where they hang, not by bus number. */
#include <stdlib.h>
#include <string.h>

#include "analysis/compare/profile.h"

/* Each outweighs those below it. */
enum {
    SAME_MODEL_BELOW = 64,
    SAME_KIND_BELOW = 32,
    SAME_NUMA_NODE = 8,
    SAME_SLOT = 4,
    SAME_BRIDGE_MODEL = 2,
    ANY_BRIDGE = 1,
};

struct matcher {
    const struct peerlane_profile *sides[2];
    struct alignment *alignment;
    bool failed;
};

struct node_list {
    uint16_t *items;
    size_t count;
};

struct candidate {
    unsigned score, remoteness;
    uint16_t ranks[2];
};

static unsigned match_lists(struct matcher *matcher, const struct node_list lists[2], bool commit);

static bool allocate_lists(struct matcher *matcher, struct node_list lists[2])
{
    size_t first = matcher->sides[0]->node_count;
    uint16_t *items = malloc((first + matcher->sides[1]->node_count + 1) * sizeof(*items));

    lists[0] = (struct node_list){items, 0};
    lists[1] = (struct node_list){items ? items + first : NULL, 0};
    matcher->failed = matcher->failed || !items;
    return items;
}

static unsigned match_siblings(struct matcher *matcher, uint16_t first, uint16_t second,
                               bool commit)
{
    struct node_list lists[2];

    if (first == NO_NODE || second == NO_NODE || !allocate_lists(matcher, lists))
        return 0;
    for (unsigned side = 0; side < 2; side++)
        for (uint16_t at = side ? second : first; at != NO_NODE;
             at = matcher->sides[side]->nodes[at].next_sibling)
            lists[side].items[lists[side].count++] = at;

    unsigned score = match_lists(matcher, lists, commit);
    free(lists[0].items);
    return score;
}

/* 0 if the two cannot be the same. */
static unsigned score_of(struct matcher *matcher, uint16_t first, uint16_t second)
{
    const struct node *a = &matcher->sides[0]->nodes[first], *b = &matcher->sides[1]->nodes[second];
    const char *a_numa = slot_text(matcher->sides[0], slot_of_node(first, NODE_NUMA));
    const char *b_numa = slot_text(matcher->sides[1], slot_of_node(second, NODE_NUMA));
    unsigned score = address_devfn(a->address) == address_devfn(b->address) ? SAME_SLOT : 0;

    if (a->kind != b->kind)
        return 0;
    if (a->kind != PEERLANE_KIND_OTHER)
        return score + (a->ids == b->ids ? SAME_MODEL_BELOW : SAME_KIND_BELOW) +
               (a_numa && b_numa && !strcmp(a_numa, b_numa) ? SAME_NUMA_NODE : 0);

    unsigned below = match_siblings(matcher, a->first_child, b->first_child, false);
    return below ? below + score + (a->ids == b->ids ? SAME_BRIDGE_MODEL : ANY_BRIDGE) : 0;
}

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;

    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    if (a->remoteness != b->remoteness)
        return a->remoteness < b->remoteness ? -1 : 1;
    return a->ranks[0] != b->ranks[0] ? a->ranks[0] - b->ranks[0] : a->ranks[1] - b->ranks[1];
}

static bool has_address(const struct peerlane_profile *profile, const struct node_list *list,
                        pci_address address)
{
    for (size_t i = 0; i < list->count; i++)
        if (profile->nodes[list->items[i]].address == address)
            return true;
    return false;
}

/* Among equals order decides, unless some are gone and the rest have kept their addresses. */
static bool addresses_decide(const struct matcher *matcher, const struct node_list lists[2])
{
    unsigned fewer = lists[1].count < lists[0].count;

    for (size_t i = 0; i < lists[fewer].count; i++)
        if (!has_address(matcher->sides[!fewer], &lists[!fewer],
                         matcher->sides[fewer]->nodes[lists[fewer].items[i]].address))
            return false;
    return true;
}

static size_t list_candidates(struct matcher *matcher, const struct node_list lists[2],
                              struct candidate *candidates)
{
    bool by_address = addresses_decide(matcher, lists);
    size_t count = 0;

    for (size_t i = 0; i < lists[0].count; i++) {
        for (size_t j = 0; j < lists[1].count; j++) {
            uint16_t first = lists[0].items[i], second = lists[1].items[j];
            bool moved =
                matcher->sides[0]->nodes[first].address != matcher->sides[1]->nodes[second].address;

            /* With equal remoteness, the order of ranks pairs the two lists off in turn. */
            candidates[count] = (struct candidate){
                score_of(matcher, first, second), by_address && moved, {(uint16_t)i, (uint16_t)j}};
            count += candidates[count].score > 0;
        }
    }
    return count;
}

static void join(struct matcher *matcher, uint16_t first, uint16_t second)
{
    matcher->alignment->to_second[first] = second;
    matcher->alignment->to_first[second] = first;
    match_siblings(matcher, matcher->sides[0]->nodes[first].first_child,
                   matcher->sides[1]->nodes[second].first_child, true);
}

/* Pairs off the likest first, and strikes them from the lists. Returns the sum of their scores. */
static unsigned match_lists(struct matcher *matcher, const struct node_list lists[2], bool commit)
{
    struct candidate *candidates =
        malloc((lists[0].count * lists[1].count + 1) * sizeof(*candidates));
    size_t count = candidates ? list_candidates(matcher, lists, candidates) : 0;
    unsigned total = 0;

    matcher->failed = matcher->failed || !candidates;
    if (count)
        qsort(candidates, count, sizeof(*candidates), compare_candidates);
    for (size_t i = 0; i < count; i++) {
        uint16_t *first = &lists[0].items[candidates[i].ranks[0]];
        uint16_t *second = &lists[1].items[candidates[i].ranks[1]];

        if (*first == NO_NODE || *second == NO_NODE)
            continue;
        total += candidates[i].score;
        if (commit)
            join(matcher, *first, *second);
        *first = *second = NO_NODE;
    }
    free(candidates);
    return total;
}

/* Cards that moved, and those of evidence that shows no tree. */
static void match_leftovers(struct matcher *matcher)
{
    const uint16_t *maps[] = {matcher->alignment->to_second, matcher->alignment->to_first};
    struct node_list lists[2];

    if (!allocate_lists(matcher, lists))
        return;
    for (unsigned side = 0; side < 2; side++)
        for (size_t i = 0; i < matcher->sides[side]->node_count; i++)
            if (maps[side][i] == NO_NODE && matcher->sides[side]->nodes[i].kind)
                lists[side].items[lists[side].count++] = (uint16_t)i;
    match_lists(matcher, lists, true);
    free(lists[0].items);
}

static bool same_layout(const struct peerlane_profile *first, const struct peerlane_profile *second)
{
    if (first->node_count != second->node_count)
        return false;
    for (size_t i = 0; i < first->node_count; i++) {
        const struct node *a = &first->nodes[i], *b = &second->nodes[i];
        const char *a_numa = slot_text(first, slot_of_node(i, NODE_NUMA));
        const char *b_numa = slot_text(second, slot_of_node(i, NODE_NUMA));

        if (a->parent != b->parent || a->kind != b->kind || a->ids != b->ids ||
            (a->address != b->address && a_numa && b_numa && strcmp(a_numa, b_numa) != 0))
            return false;
    }
    return true;
}

bool profiles_align(const struct peerlane_profile *first, const struct peerlane_profile *second,
                    struct alignment *out)
{
    struct matcher matcher = {{first, second}, out, false};

    if (same_layout(first, second)) {
        for (size_t i = 0; i < first->node_count; i++)
            out->to_second[i] = out->to_first[i] = (uint16_t)i;
        return true;
    }
    memset(out, 0xff, sizeof(*out));
    match_siblings(&matcher, first->first_root, second->first_root, true);
    match_leftovers(&matcher);
    return !matcher.failed;
}

size_t aligned_slot(const struct peerlane_profile *first, const struct peerlane_profile *second,
                    const struct alignment *alignment, size_t slot)
{
    size_t nodes = slot_of_node(0, 0), pairs = slot_of_pair(first, 0, 0);

    if (slot < nodes)
        return slot;
    if (slot < pairs) {
        uint16_t node = alignment->to_second[(slot - nodes) / NODE_ASPECTS];

        return node == NO_NODE ? NO_SLOT : slot_of_node(node, (slot - nodes) % NODE_ASPECTS);
    }

    const uint16_t *ends = first->pairs[(slot - pairs) / PAIR_ASPECTS].ends;
    size_t pair =
        profile_find_pair(second, alignment->to_second[ends[0]], alignment->to_second[ends[1]]);
    return pair == NO_SLOT ? NO_SLOT : slot_of_pair(second, pair, (slot - pairs) % PAIR_ASPECTS);
}
