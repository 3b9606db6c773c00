#include "base/memory.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

void *out_of_memory(Context *ctx, double bytes) {
    record_failure(ctx, LUMAT_ERROR_MEMORY, "out of memory: %.0f MB more is needed", bytes / 1e6);
    return NULL;
}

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

char *copy_text(Context *ctx, const char *text) {
    char *copy = strdup(text);
    return copy ? copy : out_of_memory(ctx, (double)strlen(text));
}

char *format_text(Context *ctx, const char *format, ...) {
    char *text = NULL;
    va_list args;
    va_start(args, format);
    const int length = vasprintf(&text, format, args);
    va_end(args);
    return length >= 0 ? text : out_of_memory(ctx, 1e6);
}

void *take_pointer(void *pointer_variable) {
    void *pointer;
    memcpy(&pointer, pointer_variable, sizeof pointer);
    memset(pointer_variable, 0, sizeof pointer);
    return pointer;
}

void release_memory(void *pointer_variable) { free(take_pointer(pointer_variable)); }

bool reallocate(Context *ctx, void *pointer_variable, size_t count, size_t item_size) {
    void *memory;
    memcpy(&memory, pointer_variable, sizeof memory);
    memory = reallocarray(memory, count ? count : 1, item_size);
    if (!memory)
        return out_of_memory(ctx, (double)count * (double)item_size) != NULL;
    memcpy(pointer_variable, &memory, sizeof memory);
    return true;
}

bool grow_list(Context *ctx, void *items_variable, size_t *capacity, size_t item_size) {
    const size_t wanted = *capacity ? 2 * *capacity : 4;
    if (!reallocate(ctx, items_variable, wanted, item_size))
        return false;
    *capacity = wanted;
    return true;
}

bool append_to_list(Context *ctx, void *items_variable, size_t *count, size_t *capacity,
                    size_t item_size, const void *values, size_t added) {
    if (added == 0)
        return true;
    while (*count + added > *capacity)
        if (!grow_list(ctx, items_variable, capacity, item_size))
            return false;
    char *items;
    memcpy(&items, items_variable, sizeof items);
    memcpy(items + *count * item_size, values, added * item_size);
    *count += added;
    return true;
}
