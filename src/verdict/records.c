// SPDX-License-Identifier: MIT OR GPL-2.0
/* Fits a pair line into kernel log records. Only its ACS details grow with the machine. */
#include "verdict.h"

static size_t text_length(const char *text)
{
    size_t length = 0;

    while (text[length])
        length++;
    return length;
}

static size_t append(char *record, size_t used, const char *text, size_t length)
{
    for (size_t i = 0; i < length && used + 1 < VERDICT_RECORD_SIZE; i++)
        record[used++] = text[i];
    record[used] = '\0';
    return used;
}

/* How much of line[from, to) fits in `room`, ending before a ", " where there is one. */
static size_t fitting(const char *line, size_t from, size_t to, size_t room)
{
    if (to - from <= room)
        return to - from;
    for (size_t length = room; length; length--)
        if (line[from + length] == ',' && line[from + length + 1] == ' ')
            return length;
    return room;
}

bool verdict_next_record(const char *line, size_t *position, char record[VERDICT_RECORD_SIZE])
{
    const size_t start = sizeof(VERDICT_LINE_START) - 1, mark = sizeof(VERDICT_CONTINUED) - 1;
    const size_t most = VERDICT_RECORD_SIZE - 1, total = text_length(line);
    const char *acs = verdict_find(line, VERDICT_ACS_START);
    const char *iommu = verdict_find(line, VERDICT_IOMMU_START);

    if (*position >= total)
        return false;
    if (total <= most || !acs || !iommu) {
        append(record, 0, line, *position = total);
        return true;
    }

    size_t details_end = (size_t)(iommu - line), used = 0, from = *position;
    size_t tail = from ? 0 : total - details_end;
    if (from) {
        used =
            append(record, 0, VERDICT_CONTINUATION_START, sizeof(VERDICT_CONTINUATION_START) - 1);
        used = append(record, used, line + start, (size_t)(acs - line) - start + 3);
    }

    size_t length = fitting(line, from, details_end, most - used - mark - tail);
    bool more = from + length < details_end;
    used = append(record, used, line + from, length);
    used = append(record, used, VERDICT_CONTINUED, more ? mark : 0);
    append(record, used, iommu, tail);
    *position = more ? from + length + 2 : total;
    return true;
}
