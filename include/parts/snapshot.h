/* ---- Snapshots: peerlane_snapshot(3) ---- */

enum peerlane_snapshot_flag {
    PEERLANE_SNAPSHOT_NO_REDACT = 1 << 0, /* keep host names, serial numbers, addresses and UUIDs */
};

/*
 * Captures the machine that peerlane_open would load, whatever parts the options name, as a tar.gz
 * that is itself an input. The caller frees `*data`. Fails as peerlane_open does.
 */
int peerlane_snapshot(const struct peerlane_options *options, unsigned flags, void **data,
                      size_t *size);
