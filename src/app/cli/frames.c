/* Relighting a sequence. A second thread writes a copy of each frame. */
#include "app/cli/cli.h"

#include <pthread.h>
#include <string.h>

typedef struct {
    const Arguments *args;
    lumat_context *ctx;
    pthread_t thread;
    bool is_busy;
    Exit status;

    FileName path;
    lumat_image *picture;
    lumat_layer *layers; /* Their channels' letters are constants, and need no copy. */
    size_t count;
} FrameWriter;

static void *write_copy(void *user) {
    FrameWriter *own = user;
    own->status =
        write_layers(own->ctx, own->args, own->picture, own->layers, own->count, own->path.text);
    return NULL;
}

/* Waits until the last frame is written, and drops its copy. */
static Exit finish_frame(FrameWriter *writer) {
    if (writer->is_busy)
        pthread_join(writer->thread, NULL);
    lumat_image_free(writer->picture);
    for (size_t i = 0; i < writer->count; i++) {
        free((void *)writer->layers[i].name);
        lumat_image_free((lumat_image *)writer->layers[i].image);
    }
    free(writer->layers);
    *writer = (FrameWriter){writer->args, writer->ctx, .status = writer->status};
    return writer->status;
}

static void drop_writer(FrameWriter *writer) {
    finish_frame(writer);
    lumat_context_free(writer->ctx);
}

static bool copy_image(lumat_context *ctx, const lumat_image *image, lumat_image **copy) {
    return lumat_image_resize(ctx, image, lumat_image_size(image), copy) == LUMAT_OK;
}

static bool start_frame(FrameWriter *writer, const lumat_layers *layers, FileName path) {
    size_t count;
    const lumat_layer *list = lumat_layers_list(layers, &count);
    writer->path = path;
    writer->layers = calloc(count + 1, sizeof(lumat_layer));
    bool ok =
        writer->layers && copy_image(writer->ctx, lumat_layers_picture(layers), &writer->picture);
    for (; ok && writer->count < count; writer->count++, list++) {
        lumat_image *image = NULL;
        char *name = strdup(list->name);
        ok = name && copy_image(writer->ctx, list->image, &image);
        writer->layers[writer->count] = (lumat_layer){name, image, list->channels};
    }
    return writer->is_busy = ok && pthread_create(&writer->thread, NULL, write_copy, writer) == 0;
}

/* It is NULL where a second thread would not help, or cannot be had. */
static lumat_context *context_for_writer(const Arguments *args, const lumat_shot_info *frames) {
    lumat_context *ctx =
        frames->count > 1 && count_of(args, "threads") != 1 ? lumat_context_new() : NULL;
    if (!ctx || configure_context(ctx, args) || adopt_colour_space(ctx, frames->transport)) {
        lumat_context_free(ctx);
        return NULL;
    }
    report_warnings(ctx);
    return ctx;
}

Exit relight_frames(lumat_context *ctx, const Arguments *args, lumat_shot *shot,
                    const lumat_layers_opts *opts) {
    const lumat_shot_info frames = frames_of(shot);
    OWNED(writer) FrameWriter writer = {args, context_for_writer(args, &frames)};
    for (uint32_t frame = 0; frame < frames.count; frame++) {
        const lumat_layers *layers;
        const bool failed = lumat_shot_relight(ctx, shot, frame, opts, &layers);
        if (finish_frame(&writer) != EXIT_OK || outcome(ctx, failed) != EXIT_OK)
            return EXIT_FAILED;
        const FileName path = frame_file(shot, text_of(args, "output"), frame);
        if (writer.ctx && frame + 1 < frames.count && start_frame(&writer, layers, path))
            continue;
        size_t count;
        const lumat_layer *list = lumat_layers_list(layers, &count);
        if (write_layers(ctx, args, lumat_layers_picture(layers), list, count, path.text) !=
            EXIT_OK)
            return EXIT_FAILED;
    }
    return EXIT_OK;
}
