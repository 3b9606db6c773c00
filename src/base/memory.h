/* Allocation that reports its failure, and variables that free themselves. */
#pragma once

#include "base/context.h"

#include <stdlib.h>

enum { CACHE_LINE = 64 };

/* Records that this many more bytes could not be had, and is NULL. */
void *out_of_memory(Context *ctx, double bytes);

/* Zeroed memory for free(). */
void *allocate(Context *ctx, size_t count, size_t item_size);

/* realloc() for a pointer variable, which keeps its memory on failure. */
bool reallocate(Context *ctx, void *pointer_variable, size_t count, size_t item_size);

/* Memory for free() that starts a cache line, and is not zeroed. */
void *allocate_lines(Context *ctx, size_t bytes);

char *copy_text(Context *ctx, const char *text);
char *format_text(Context *ctx, const char *format, ...) PRINTF_LIKE(2);

/* Calls release(&variable) when the variable's scope ends. */
#define SCOPED(release) __attribute__((cleanup(release)))
#define SCOPED_MEMORY SCOPED(release_memory)
void release_memory(void *pointer_variable);

/* Hands a scoped pointer on, leaving NULL behind. */
#define TAKE(variable) ((__typeof__(variable))take_pointer(&(variable)))
void *take_pointer(void *pointer_variable);

/* A growing array. Start it zeroed, and free() its items. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Appends a value, or fails. */
#define LIST_PUSH(ctx, list, ...)                                                                  \
    (((list)->count < (list)->capacity ||                                                          \
      grow_list(ctx, &(list)->items, &(list)->capacity, sizeof(__typeof__(*(list)->items)))) &&    \
     ((list)->items[(list)->count++] = (__VA_ARGS__), true))
bool grow_list(Context *ctx, void *items_variable, size_t *capacity, size_t item_size);

/* Appends `added` items from an array, or fails. */
#define LIST_APPEND(ctx, list, values, added)                                                      \
    append_to_list(ctx, &(list)->items, &(list)->count, &(list)->capacity, sizeof *(list)->items,  \
                   values, added)
bool append_to_list(Context *ctx, void *items_variable, size_t *count, size_t *capacity,
                    size_t item_size, const void *values, size_t added);

/* Gives back the room that a list does not use, or fails. */
#define LIST_TRIM(ctx, list)                                                                       \
    (!(list)->items ||                                                                             \
     reallocate(ctx, &(list)->items, (list)->capacity = (list)->count, sizeof *(list)->items))
