/* Says what is wrong when a folder does not have one photograph for each slide. */
#include "acquire/acquire.h"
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
static Size size_that_fits(Plan plan, size_t count) {
    const Size projector = plan.projector;
    for (int steps = 1; steps <= 12; steps++)
        for (int sign = -1; sign <= 1; sign += 2) {
            const Size size = {doubled(projector.width, sign * ((steps + 1) / 2)),
                               doubled(projector.height, sign * (steps / 2))};
            plan.opts.window = (lumat_rect){0, 0, size.width, size.height};
            if (plan_slides(&plan) == count)
                return size;
        }
    return (Size){0, 0};
}

/* Fails, and names them, if some methods take just so many photographs. */
static bool check_no_method_fits(Context *ctx, const char *folder, size_t count, Plan plan) {
    char fitting[128] = "";
    for (size_t k = 0; (plan.method = method_at(k)); k++)
        if (plan.method->draw && photographs_of(&plan) == count)
            snprintf(fitting + strlen(fitting), sizeof fitting - strlen(fitting), "%s--method %s",
                     *fitting ? " or " : "", plan.method->name);
    return !*fitting || fail(ctx, LUMAT_ERROR_FORMAT,
                             "%s: there are %zu photographs, which for a %ux%u projector fit %s; "
                             "give that if they show its slides",
                             folder, count, plan.projector.width, plan.projector.height, fitting);
}

bool refuse_photo_count(Context *ctx, const char *folder, const Names *names, const Plan *plan,
                        bool is_method_chosen) {
    if (!is_method_chosen && !check_no_method_fits(ctx, folder, names->count, *plan))
        return false;
    Plan hybrid = *plan; /* The nearer count is the likelier. */
    hybrid.method = find_method(ctx, "hybrid");
    if (!is_method_chosen &&
        labs((long)photographs_of(&hybrid) - (long)names->count) <
            labs((long)photographs_of(plan) - (long)names->count) &&
        names->count > photographs_of(&hybrid) * 9 / 10)
        plan = &hybrid;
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
            : size_that_fits(*plan, names->count);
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
