// SPDX-License-Identifier: MIT OR GPL-2.0
/* Logs one line for each physical pair of GPUs, at load and as GPUs arrive. */
#include "peerlane.h"

#include <linux/module.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#define MAX_ADDRESSES (2 * VERDICT_MAX_GPUS)
/* GPUs that arrive together are numbered together. */
#define GATHER_TIME (HZ / 5)
/* How long a GPU's IOMMU domain may take to settle before its pairs are logged as UNKNOWN. */
#define PATIENCE (60 * HZ)

/* Only log_work touches these, and it never runs twice at once. */
static u64 addresses[MAX_ADDRESSES];
static unsigned int address_count;
static DECLARE_BITMAP(logged, (MAX_ADDRESSES - 1) * MAX_ADDRESSES / 2);
static struct judged_pair judged;
static char record[VERDICT_RECORD_SIZE];

static unsigned long last_arrival;

/* An address keeps its slot when its GPU leaves. Negative once all are taken. */
static int slot_of(const struct function *gpu)
{
    for (unsigned int slot = 0; slot < address_count; slot++)
        if (addresses[slot] == gpu->identity.address)
            return slot;
    if (address_count == MAX_ADDRESSES) {
        pr_warn_once("GPUs at over %d addresses; for the rest see /proc/driver/peerlane/p2p\n",
                     MAX_ADDRESSES);
        return -ENOSPC;
    }
    addresses[address_count] = gpu->identity.address;
    return address_count++;
}

static void log_pair(const struct survey *survey, unsigned int first, unsigned int second)
{
    int a = slot_of(survey->gpus[first]), b = slot_of(survey->gpus[second]);
    int high = max(a, b), low = min(a, b), bit = high * (high - 1) / 2 + low;
    size_t position = 0;

    if (low < 0 || test_bit(bit, logged))
        return;
    pair_judge(&judged, survey, first, second);

    bool warns = judged.verdict.acs == VERDICT_WARNING || judged.verdict.iommu == VERDICT_WARNING;
    if (!warns && peerlane_log == LOG_WARNINGS)
        return;
    __set_bit(bit, logged);
    while (verdict_next_record(judged.line, &position, record)) {
        if (warns)
            pr_warn("%s\n", record);
        else
            pr_info("%s\n", record);
    }
}

/* Returns whether some pair has to wait. */
static bool log_pairs(const struct survey *survey, bool patient)
{
    bool waiting = false;

    for (unsigned int first = 0; first < survey->gpu_count; first++) {
        for (unsigned int second = first + 1; second < survey->gpu_count; second++) {
            if (patient && !(survey->gpus[first]->settled && survey->gpus[second]->settled))
                waiting = true;
            else
                log_pair(survey, first, second);
            cond_resched();
        }
    }
    return waiting;
}

static void log_new_pairs(struct work_struct *work)
{
    bool patient = time_before(jiffies, READ_ONCE(last_arrival) + PATIENCE), again = patient;
    struct survey *survey = survey_take();

    if (!IS_ERR(survey)) {
        again = log_pairs(survey, patient);
        kvfree(survey);
    } else if (!patient || PTR_ERR(survey) == -E2BIG) {
        pr_err("GPU pairs were not checked: %pe\n", survey);
        again = false;
    }
    if (again)
        queue_delayed_work(system_freezable_wq, to_delayed_work(work), HZ);
}

static DECLARE_DELAYED_WORK(log_work, log_new_pairs);

/* The queue is frozen during a system suspend, when no device may be read. */
static void request_log(unsigned long delay)
{
    WRITE_ONCE(last_arrival, jiffies);
    if (READ_ONCE(peerlane_log) != LOG_OFF)
        mod_delayed_work(system_freezable_wq, &log_work, delay);
}

static int on_bus_event(struct notifier_block *block, unsigned long event, void *device)
{
    if (event == BUS_NOTIFY_ADD_DEVICE && survey_is_gpu(to_pci_dev((struct device *)device)))
        request_log(GATHER_TIME);
    else if (event == BUS_NOTIFY_REMOVED_DEVICE)
        survey_wait();
    return NOTIFY_DONE;
}

/* It must run before the IOMMU core's, which frees a removed device's group. */
static struct notifier_block bus_notifier = {.notifier_call = on_bus_event, .priority = 1};

/* A survey relies on the notifier, and the notifier can queue one more. */
static void stop_logging(void)
{
    WRITE_ONCE(peerlane_log, LOG_OFF);
    cancel_delayed_work_sync(&log_work);
    bus_unregister_notifier(&pci_bus_type, &bus_notifier);
    cancel_delayed_work_sync(&log_work);
}

static int __init peerlane_init(void)
{
    int error = bus_register_notifier(&pci_bus_type, &bus_notifier);

    if (error)
        return error;
    error = peerlane_proc_create();
    if (error) {
        stop_logging();
        return error;
    }
    if (peerlane_assume_bare_metal && peerlane_log != LOG_OFF)
        pr_info("assuming bare metal\n");
    request_log(0);
    flush_delayed_work(&log_work);
    return 0;
}

static void __exit peerlane_exit(void)
{
    peerlane_proc_remove();
    stop_logging();
}

module_init(peerlane_init);
module_exit(peerlane_exit);

MODULE_DESCRIPTION("Reports ACS and IOMMU state for each pair of GPUs");
MODULE_LICENSE("Dual MIT/GPL");
MODULE_VERSION(PEERLANE_VERSION);
