/* ---- Names: peerlane_find_record(3) ---- */

/*
 * As peerlane_find, and also gives the record that the name stands for: an AMD partition's or a
 * MIG instance's if it names just one, else the device's own. -ENOTUNIQ with `device` set if the
 * name fits several partitions of that device, and not the device itself.
 */
int peerlane_find_record(const struct peerlane *system, const char *name,
                         const struct peerlane_device **device,
                         const struct peerlane_record **record);
