/* Errors, warnings and progress. Internal calls return false or NULL once they have failed. */
#pragma once

#include <lumat/context.h>
#include <stdarg.h>

typedef struct lumat_context Context;
typedef lumat_size Size;

enum { MESSAGE_BYTES = 1024 };

/* How files are read and written. The user's context owns these, and its workers borrow them. */
typedef struct {
    bool works_in_acescg, ignores_exif;
    const char *untagged;  /* The colour space of a float image that states none, or NULL. */
    char *layer;           /* NULL for the beauty. */
    struct OcioView *view; /* NULL for plain sRGB. */
    void *claims;
} FileSettings;

struct lumat_context {
    uint32_t threads;
    lumat_progress_fn on_progress;
    void *progress_user;
    lumat_warning_fn on_warning;
    void *warning_user;
    FileSettings files;
    struct Loop *loop; /* The one that this context is a worker of. */
    const char *task;  /* As it was last reported. */
    double done;
    lumat_status status;
    char message[MESSAGE_BYTES];
};

#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

void format_line(char *line, const char *format, va_list args);

/* In a function like printf, this declares `line` and formats the arguments into it. */
#define FORMAT_LINE(line, format)                                                                  \
    char line[MESSAGE_BYTES];                                                                      \
    va_list args;                                                                                  \
    va_start(args, format);                                                                        \
    format_line(line, format, args);                                                               \
    va_end(args)

void record_failure(Context *ctx, lumat_status status, const char *format, ...) PRINTF_LIKE(3);

/* Records a failure and is false, so that one statement reports and returns. */
#define fail(...) (record_failure(__VA_ARGS__), false)

/* Puts "place: " before the recorded message. */
void locate_failure(Context *ctx, const char *format, ...) PRINTF_LIKE(2);

void warn(Context *ctx, const char *format, ...) PRINTF_LIKE(2);

/* False if the user has cancelled. */
bool report_progress(Context *ctx, const char *task, double done);

static inline size_t pixel_count(Size size) { return (size_t)size.width * size.height; }
static inline bool same_size(Size a, Size b) { return a.width == b.width && a.height == b.height; }

/* Refuses a size that is empty or past the limits. */
bool check_size(Context *ctx, Size size);

/* Refuses a rectangle that is not within a device's pixels. One that is all 0 becomes all of them.
 */
bool settle_rect(Context *ctx, const char *name, const char *device, Size size, lumat_rect *rect);

/* The whole bins in a crop of photographs. It warns of what is left over. */
bool binned_size(Context *ctx, lumat_rect crop, uint32_t bin, Size *size);

/* In degrees. 0 passes, since it stands for an unknown one. */
bool check_fov(Context *ctx, double fov);
