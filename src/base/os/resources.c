#include "base/os/resources.h"

#include "base/memory.h"
#include "base/os/file.h"

#include <math.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <sys/sysinfo.h>

static double process_limit(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? (double)limit.rlim_cur : INFINITY;
}

static double container_limit(void) {
    char text[32] = "";
    FILE *file = fopen("/sys/fs/cgroup/memory.max", "re");
    if (!file)
        return INFINITY;
    const double bytes = fgets(text, sizeof text, file) ? (double)strtoull(text, NULL, 10) : 0;
    fclose(file);
    return bytes > 0 ? bytes : INFINITY;
}

double memory_limit(void) {
    struct sysinfo machine = {0};
    const double installed = sysinfo(&machine) == 0
                                 ? (double)(machine.totalram + machine.totalswap) * machine.mem_unit
                                 : INFINITY;
    return fmin(fmin(installed, container_limit()),
                fmin(process_limit(RLIMIT_AS), process_limit(RLIMIT_DATA)));
}

bool check_memory(Context *ctx, const char *name, double bytes) {
    const double room = memory_limit();
    return bytes <= room ||
           fail(ctx, LUMAT_ERROR_MEMORY,
                "%s: the job needs at least %.0f MB of memory, and there are %.0f MB", name,
                bytes / 1e6, room / 1e6);
}

/* Some network file systems report no size at all. */
bool check_disk(Context *ctx, const char *path, double bytes) {
    SCOPED_MEMORY char *folder = path_beside(ctx, path, ".");
    struct statvfs disk;
    if (!folder || statvfs(folder, &disk) != 0 || disk.f_blocks == 0)
        return folder != NULL;
    const double room = (double)disk.f_bavail * (double)disk.f_frsize;
    return bytes <= room || fail(ctx, LUMAT_ERROR_FILE,
                                 "%s: the job needs about %.0f MB of disk, and %.0f MB are free",
                                 path, bytes / 1e6, room / 1e6);
}
