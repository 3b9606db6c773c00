/* Says what is wrong when a folder does not have one photograph for each slide. */
#include "acquire/rig/rigs.h"
#include "base/jobs/parallel.h"
#include "image/formats/codec.h"

#include <ctype.h>

/* A name's last number, and the length of what comes before it. */
typedef struct {
    size_t prefix;
    long number;
} Numbered;

static Numbered numbered(const char *name) {
    const char *end = strrchr(name, '.');
    while (end > name && !isdigit((unsigned char)end[-1]))
        end--;
    const char *start = end;
    while (start > name && isdigit((unsigned char)start[-1]))
        start--;
    return (Numbered){(size_t)(start - name), start < end ? strtol(start, NULL, 10) : -1};
}

static bool same_series(const char *a, const char *b) {
    const Numbered first = numbered(a), second = numbered(b);
    return first.number >= 0 && second.number >= 0 && first.prefix == second.prefix &&
           strncmp(a, b, first.prefix) == 0;
}

static char *find_missing(Context *ctx, const Names *names) {
    for (char *const *name = names->items; name + 1 < names->items + names->count; name++)
        if (same_series(name[0], name[1]) &&
            numbered(name[1]).number - numbered(name[0]).number > 1)
            return format_text(ctx, "one is missing between %s and %s", name[0], name[1]);
    return format_text(ctx, "they run from %s to %s", names->items[0],
                       names->items[names->count - 1]);
}

static char *find_extra(Context *ctx, const Names *names, size_t needed) {
    for (size_t i = 0; i < names->count; i++)
        if (!same_series(names->items[i], names->items[names->count / 2]) ||
            (i > 0 && numbered(names->items[i]).number == numbered(names->items[i - 1]).number))
            return format_text(ctx, "%s does not fit the numbering", names->items[i]);
    return format_text(ctx, "the first extra one is %s", names->items[needed]);
}

static uint32_t doubled(uint32_t length, int times) {
    return times >= 0 ? length << times : (uint32_t)divide_up(length, 1u << -times);
}

/* The projector's sides are doubled or halved in turn. Returns 0 x 0 if no size has this count. */
static Size size_that_fits(const Method *method, Size projector, size_t count) {
    for (int steps = 1; steps <= 12; steps++)
        for (int sign = -1; sign <= 1; sign += 2) {
            const Size size = {doubled(projector.width, sign * ((steps + 1) / 2)),
                               doubled(projector.height, sign * (steps / 2))};
            if (OPENING_FRAMES + method->slide_count(size) == count)
                return size;
        }
    return (Size){0, 0};
}

bool refuse_photo_count(Context *ctx, const char *folder, const Names *names, const Plan *plan,
                        const Plan *other) {
    /* The nearer count is the likelier. */
    if (other &&
        labs((long)photographs_of(other) - (long)names->count) <
            labs((long)photographs_of(plan) - (long)names->count) &&
        names->count > photographs_of(other) * 9 / 10)
        plan = other;
    const Method *method = plan->method;
    const Size projector = plan->projector;
    const size_t needed = photographs_of(plan);
    if (names->count == 0)
        return fail(ctx, LUMAT_ERROR_FORMAT, "%s: the folder has no %s files", folder,
                    image_format_names().text);

    SCOPED_MEMORY char *clue =
        names->count < needed ? find_missing(ctx, names) : find_extra(ctx, names, needed);
    const Size fitting =
        method->is_checked || plan->opts.brackets > 1 || !same_size(window_size(plan), projector)
            ? (Size){0}
            : size_that_fits(method, projector, names->count);
    char other_size[64] = "";
    if (fitting.width > 0)
        snprintf(other_size, sizeof other_size, "; %zu would fit a %ux%u projector", names->count,
                 fitting.width, fitting.height);
    return clue &&
           fail(ctx, LUMAT_ERROR_FORMAT,
                "%s: there are %zu photographs, but %s needs %zu for a %ux%u projector; %s%s",
                folder, names->count, method->name, needed, projector.width, projector.height, clue,
                other_size);
}
