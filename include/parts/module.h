/* ---- Pair lines in the kernel log: peerlane_route_log_record(3) ---- */

#define PEERLANE_LOG_RECORD_SIZE 940

/*
 * The pair line as records that the kernel log takes whole: one, unless very many bridges are
 * named. -ERANGE past the last.
 */
int peerlane_route_log_record(const struct peerlane_route *route, size_t index,
                              char record[PEERLANE_LOG_RECORD_SIZE]);
/* NULL unless the verdict rests on a logged pair line; then that line's time, or "". */
const char *peerlane_route_logged_at(const struct peerlane_route *route);
