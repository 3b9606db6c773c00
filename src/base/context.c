#include "base/context.h"

#include "base/limits.h"

#include <stdio.h>
#include <string.h>

/* Messages quote file names and other libraries, yet stay one line of plain text. */
void format_line(char *line, const char *format, va_list args) {
    vsnprintf(line, MESSAGE_BYTES, format, args);
    for (char *c = line; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = ' ';
}

void record_failure(Context *ctx, lumat_status status, const char *format, ...) {
    FORMAT_LINE(line, format); /* The arguments may point at ctx->message. */
    ctx->status = status;
    memcpy(ctx->message, line, strlen(line) + 1);
}

void locate_failure(Context *ctx, const char *format, ...) {
    FORMAT_LINE(place, format);
    record_failure(ctx, ctx->status, "%s: %s", place, ctx->message);
}

void warn(Context *ctx, const char *format, ...) {
    FORMAT_LINE(line, format);
    if (ctx->on_warning)
        ctx->on_warning(ctx->warning_user, line);
}

bool report_progress(Context *ctx, const char *task, double done) {
    if (task)
        ctx->task = task, ctx->done = done;
    if (!task || !ctx->on_progress || ctx->on_progress(ctx->progress_user, task, done))
        return true;
    return fail(ctx, LUMAT_ERROR_CANCELLED, "cancelled");
}

bool check_size(Context *ctx, Size size) {
    if (size.width == 0 || size.height == 0)
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "a size of %ux%u has no pixels", size.width,
                    size.height);
    if (size.width > MAX_SIDE || size.height > MAX_SIDE || pixel_count(size) > MAX_PIXELS)
        return fail(ctx, LUMAT_ERROR_LIMIT, "%ux%u is past the limit of %d a side and %d pixels",
                    size.width, size.height, MAX_SIDE, MAX_PIXELS);
    return true;
}

bool settle_rect(Context *ctx, const char *name, const char *device, Size size, lumat_rect *rect) {
    if (!(rect->x | rect->y | rect->width | rect->height))
        *rect = (lumat_rect){0, 0, size.width, size.height};
    return (rect->width > 0 && (uint64_t)rect->x + rect->width <= size.width && rect->height > 0 &&
            (uint64_t)rect->y + rect->height <= size.height) ||
           fail(ctx, LUMAT_ERROR_ARGUMENT, "the %s %u,%u,%u,%u is not within the %s's %ux%u pixels",
                name, rect->x, rect->y, rect->width, rect->height, device, size.width, size.height);
}

bool binned_size(Context *ctx, lumat_rect crop, uint32_t bin, Size *size) {
    *size = (Size){crop.width / bin, crop.height / bin};
    if (pixel_count(*size) == 0)
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "%ux%u camera pixels are too few for bins of %ux%u",
                    crop.width, crop.height, bin, bin);
    if (crop.width % bin || crop.height % bin)
        warn(ctx,
             "the last %u columns and %u rows of the photographs fill no bin, and are left out",
             crop.width % bin, crop.height % bin);
    return true;
}

bool check_fov(Context *ctx, double fov) {
    return (fov >= 0 && fov < 180) ||
           fail(ctx, LUMAT_ERROR_ARGUMENT, "a field of view must be between 0 and 180 degrees");
}
