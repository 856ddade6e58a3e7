// SPDX-License-Identifier: MIT OR GPL-2.0
/* The files in /proc/driver/peerlane. Each shows the machine as it was when it was opened. */
#include "peerlane.h"

#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/slab.h>

struct reader {
    struct survey *survey;
    unsigned int rows, row;
    struct judged_pair judged;
};

static struct proc_dir_entry *directory;

static void *start_rows(struct seq_file *file, loff_t *position)
{
    struct reader *reader = file->private;

    reader->row = *position;
    return *position < reader->rows ? reader : NULL;
}

static void *next_row(struct seq_file *file, void *row, loff_t *position)
{
    ++*position;
    cond_resched();
    return start_rows(file, position);
}

static void stop_rows(struct seq_file *file, void *row)
{
}

static int show_pair(struct seq_file *file, void *row)
{
    struct reader *reader = row;
    unsigned int first = 0, rest = reader->row;

    while (rest >= reader->survey->gpu_count - first - 1)
        rest -= reader->survey->gpu_count - ++first;
    pair_judge(&reader->judged, reader->survey, first, first + 1 + rest);
    seq_printf(file, "%s\n", reader->judged.line);
    return 0;
}

static const char *port_name(const struct function *function)
{
    static const char *const names[16] = {
        [PCI_EXP_TYPE_ENDPOINT] = "endpoint",
        [PCI_EXP_TYPE_LEG_END] = "endpoint",
        [PCI_EXP_TYPE_ROOT_PORT] = "root-port",
        [PCI_EXP_TYPE_UPSTREAM] = "upstream-port",
        [PCI_EXP_TYPE_DOWNSTREAM] = "downstream-port",
        [PCI_EXP_TYPE_PCI_BRIDGE] = "pci-bridge",
        [PCI_EXP_TYPE_PCIE_BRIDGE] = "downstream-port",
        [PCI_EXP_TYPE_RC_END] = "integrated",
        [PCI_EXP_TYPE_RC_EC] = "integrated",
    };

    return function->express ? names[function->port_type] ?: "unknown" : "conventional";
}

static void show_function(struct seq_file *file, const struct function *function)
{
    static const char *const readings[] = {
        [READ_NO_ACS] = "none",
        [READ_ASLEEP] = "asleep",
        [READ_NO_EXTENDED_CONFIG] = "no-extended-config",
        [READ_ALL_ONES] = "lost",
    };
    u64 address = function->identity.address;

    seq_printf(file, "%04llx:%02llx:%02llx.%llx id=%04x:%04x port=%s acs=", address >> 16,
               address >> 8 & 0xff, address >> 3 & 0x1f, address & 7, function->identity.vendor,
               function->identity.device, port_name(function));
    if (function->reading == READ_ACS)
        seq_printf(file, "%04x:%04x", function->acs_cap, function->acs_ctl);
    else
        seq_puts(file, readings[function->reading]);
    seq_printf(file, " ats=%s iommu=%s\n", function->ats ? "on" : "off",
               verdict_iommu_name(function->iommu));
}

/* The last row lets a reader tell a whole copy from a cut one. */
static int show_raw(struct seq_file *file, void *row)
{
    const struct reader *reader = row;

    if (!reader->row)
        seq_puts(file, "peerlane functions 1\n");
    else if (reader->row <= reader->survey->count)
        show_function(file, &reader->survey->functions[reader->row - 1]);
    else
        seq_printf(file, "end %u\n", reader->survey->count);
    return 0;
}

static const struct seq_operations pair_rows = {
    .start = start_rows, .next = next_row, .stop = stop_rows, .show = show_pair};
static const struct seq_operations raw_rows = {
    .start = start_rows, .next = next_row, .stop = stop_rows, .show = show_raw};

static int open_file(struct inode *inode, struct file *file)
{
    const struct seq_operations *rows = pde_data(inode);
    struct survey *survey = survey_take();
    struct reader *reader;

    if (IS_ERR(survey))
        return PTR_ERR(survey);
    reader = __seq_open_private(file, rows, sizeof(*reader));
    if (!reader) {
        kvfree(survey);
        return -ENOMEM;
    }
    reader->survey = survey;
    reader->rows =
        rows == &raw_rows ? survey->count + 2 : survey->gpu_count * (survey->gpu_count - 1) / 2;
    return 0;
}

static int release_file(struct inode *inode, struct file *file)
{
    const struct reader *reader = ((struct seq_file *)file->private_data)->private;

    kvfree(reader->survey);
    return seq_release_private(inode, file);
}

static const struct proc_ops file_ops = {
    .proc_open = open_file,
    .proc_read_iter = seq_read_iter,
    .proc_lseek = seq_lseek,
    .proc_release = release_file,
};

int peerlane_proc_create(void)
{
    directory = proc_mkdir("driver/peerlane", NULL);
    if (directory && proc_create_data("p2p", 0444, directory, &file_ops, (void *)&pair_rows) &&
        proc_create_data("functions", 0444, directory, &file_ops, (void *)&raw_rows))
        return 0;
    proc_remove(directory);
    return -ENOMEM;
}

/* procfs waits for calls in progress, and releases the files that are still open. */
void peerlane_proc_remove(void)
{
    proc_remove(directory);
}
