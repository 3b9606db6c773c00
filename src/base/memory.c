#include "base/memory.h"

#include <stdio.h>
#include <string.h>

void *out_of_memory(Context *ctx, double bytes) {
    record_failure(ctx, LUMAT_ERROR_MEMORY, "out of memory: %.0f MB more is needed", bytes / 1e6);
    return NULL;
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
