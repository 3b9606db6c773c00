/* New memory, as base/memory.h declares it. */
#include "base/memory.h"

#include <sys/mman.h>

/* Faults in small pages can cost more than the work that a large array is for. */
static void *in_huge_pages(void *memory, size_t bytes) {
    enum { HUGE_PAGE = 2 << 20 };
    const size_t before = -(uintptr_t)memory % HUGE_PAGE;
    if (bytes >= before + HUGE_PAGE)
        madvise((char *)memory + before, (bytes - before) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    return memory;
}

void *allocate(Context *ctx, size_t count, size_t item_size) {
    void *memory = calloc(count ? count : 1, item_size);
    return memory ? in_huge_pages(memory, count * item_size)
                  : out_of_memory(ctx, (double)count * (double)item_size);
}

void *allocate_lines(Context *ctx, size_t bytes) {
    void *memory = aligned_alloc(CACHE_LINE, (bytes / CACHE_LINE + 1) * CACHE_LINE);
    return memory ? in_huge_pages(memory, bytes) : out_of_memory(ctx, (double)bytes);
}
