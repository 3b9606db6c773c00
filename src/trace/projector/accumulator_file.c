/* A shard or checkpoint of a capture, in a .lmt file of the kind "gathering". Its sums are kept as
 * they were in memory: integers, and floats that have at most two addends. So any order gives the
 * same bytes. */
#include "trace/projector/accumulator.h"

static const char *const GBUFFERS[] = {"camera.sights", "projector.sights"};
static const char *const HALVES[] = {"camera.halves", "projector.halves"};

enum {
    GBUFFER_FLOATS = sizeof(GPixel) / sizeof(float),
    TRIPLET_WORDS = sizeof(Triplet) / sizeof(uint32_t)
};

static ArrayShape gbuffer_shape(const End *end) {
    return SHAPE(TYPE_F32, pixel_count(end->device.size), GBUFFER_FLOATS);
}
static ArrayShape halves_shape(const End *end) {
    return SHAPE(TYPE_U64, pixel_count(end->device.size), 2, 3);
}
static ArrayShape between_shape(const Accumulator *sums) {
    return SHAPE(TYPE_F32, sums->ends[PROJECTOR].patches.count, sums->ends[CAMERA].patches.count,
                 4);
}
static ArrayShape ambient_shape(Size size) { return SHAPE(TYPE_F32, size.height, size.width, 3); }

static bool write_sharp(Context *ctx, Writer *writer, const Accumulator *sums) {
    SCOPED_MEMORY uint64_t *starts = allocate(ctx, sums->sharp_lists + 1, sizeof(uint64_t));
    for (size_t i = 0; starts && i < sums->sharp_lists; i++) {
        starts[i + 1] = starts[i] + sums->sharp[i].count;
        if (!writer_append(ctx, writer, sums->sharp[i].items,
                           sums->sharp[i].count * sizeof(Triplet)))
            return false;
    }
    return starts &&
           writer_end_array(ctx, writer, "sharp",
                            SHAPE(TYPE_U32, starts[sums->sharp_lists], TRIPLET_WORDS)) &&
           writer_array(ctx, writer, "sharp.starts", SHAPE(TYPE_U64, sums->sharp_lists + 1),
                        starts);
}

/* Every shard has the same gbuffer, so only the first stores them. */
bool accumulator_write(Context *ctx, Writer *writer, const Accumulator *sums,
                       const ProjectorTransport *T, const Shard *shard) {
    const double units[] = {sums->ends[CAMERA].halves.counts_per_unit,
                            sums->ends[PROJECTOR].halves.counts_per_unit};
    for (int e = CAMERA; e <= PROJECTOR; e++) {
        const End *end = &sums->ends[e];
        if ((shard->index == 1 &&
             !writer_array(ctx, writer, GBUFFERS[e], gbuffer_shape(end), end->gbuffer)) ||
            !writer_array(ctx, writer, HALVES[e], halves_shape(end),
                          (const void *)end->halves.sums))
            return false;
    }
    const uint32_t lone[] = {sums->ends[CAMERA].lone_pixels, sums->ends[PROJECTOR].lone_pixels};
    return (lone[CAMERA] + lone[PROJECTOR] == 0 ||
            writer_array(ctx, writer, "lone_pixels", SHAPE(TYPE_U32, 2), lone)) &&
           writer_array(ctx, writer, "counts_per_unit", SHAPE(TYPE_U64, 2), units) &&
           writer_array(ctx, writer, "between", between_shape(sums), sums->between) &&
           write_sharp(ctx, writer, sums) &&
           (!T->ambient || writer_array(ctx, writer, "ambient", ambient_shape(T->camera.size),
                                        T->ambient->pixels)) &&
           writer_text(ctx, writer, "kind", "gathering") &&
           pinhole_write(ctx, writer, "camera", &T->camera) &&
           pinhole_write(ctx, writer, "projector", &T->projector) &&
           provenance_write(ctx, writer, &T->provenance) && shard_write(ctx, writer, shard) &&
           writer_commit(ctx, writer);
}

bool accumulator_save(Context *ctx, const char *path, const Accumulator *sums,
                      const ProjectorTransport *T, Bookmark mark) {
    SCOPED(writer_discard) Writer writer = {0};
    return writer_open(ctx, path, &writer) &&
           writer_array(ctx, &writer, "bookmark", SHAPE(TYPE_U64, 2), &mark) &&
           accumulator_write(ctx, &writer, sums, T, &(Shard){0});
}

bool bookmark_read(Context *ctx, const Container *checkpoint, Bookmark *mark) {
    const Bookmark *stored = container_array(ctx, checkpoint, "bookmark", SHAPE(TYPE_U64, 2), NULL);
    if (stored)
        *mark = *stored;
    return stored != NULL;
}

static bool open_from(Context *ctx, const Container *first, Accumulator *sums,
                      ProjectorTransport *T) {
    const double *units = container_array(ctx, first, "counts_per_unit", SHAPE(TYPE_U64, 2), NULL);
    const uint32_t none[2] = {0}, *lone = container_has(first, "lone_pixels")
                                              ? container_array(ctx, first, "lone_pixels",
                                                                SHAPE(TYPE_U32, 2), NULL)
                                              : none;
    if (!units || !lone || !pinhole_read(ctx, first, "camera", &T->camera) ||
        !pinhole_read(ctx, first, "projector", &T->projector) ||
        !provenance_read(ctx, first, &T->provenance))
        return false;
    for (int e = CAMERA; e <= PROJECTOR; e++) {
        End *end = &sums->ends[e];
        end->device = e == CAMERA ? T->camera : T->projector;
        const size_t pixels = pixel_count(end->device.size);
        if ((end->lone_pixels = lone[e]) > lone_pixels_for(end->device.size, UINT32_MAX))
            return fail_damaged(ctx, first, "array \"lone_pixels\" is out of range");
        const float *gbuffer = container_array(ctx, first, GBUFFERS[e], gbuffer_shape(end), NULL);
        end->gbuffer = gbuffer ? allocate(ctx, pixels, sizeof(GPixel)) : NULL;
        if (!end->gbuffer || !splat_buffer_new(ctx, 2 * pixels, 1, &end->halves))
            return false;
        memcpy(end->gbuffer, gbuffer, pixels * sizeof(GPixel));
        end->halves.counts_per_unit = units[e];
    }
    return accumulator_open(ctx, sums);
}

static bool add_sharp(Context *ctx, const Container *part, Accumulator *sums) {
    uint64_t total = 0;
    const Triplet *triplets =
        container_array(ctx, part, "sharp", SHAPE(TYPE_U32, ANY_LENGTH, TRIPLET_WORDS), &total);
    const uint64_t *starts =
        container_array(ctx, part, "sharp.starts", SHAPE(TYPE_U64, sums->sharp_lists + 1), NULL);
    for (size_t i = 0; triplets && starts && i < sums->sharp_lists; i++)
        for (size_t k = starts[i]; k < starts[i + 1]; k++) {
            if (k >= total || triplets[k].row >= pixel_count(sums->ends[PROJECTOR].device.size) ||
                triplets[k].entry.column >= pixel_count(sums->ends[CAMERA].device.size))
                return fail_damaged(ctx, part, "array \"sharp\" is out of range");
            if (!LIST_PUSH(ctx, &sums->sharp[i], triplets[k]))
                return false;
        }
    return triplets && starts;
}

bool accumulator_add(Context *ctx, const Container *part, Accumulator *sums,
                     ProjectorTransport *T) {
    for (int e = CAMERA; e <= PROJECTOR; e++) {
        const int64_t *stored =
            container_array(ctx, part, HALVES[e], halves_shape(&sums->ends[e]), NULL);
        if (!stored)
            return false;
        for (size_t k = 0; k < 6 * pixel_count(sums->ends[e].device.size); k++)
            sums->ends[e].halves.sums[k] += stored[k];
    }
    const ArrayShape shape = between_shape(sums);
    const float *between = container_array(ctx, part, "between", shape, NULL);
    for (size_t k = 0; between && k < shape.lengths[0] * shape.lengths[1]; k++)
        sums->between[k] += load3(between + 4 * k);
    if (!between || !add_sharp(ctx, part, sums))
        return false;
    if (T->ambient || !container_has(part, "ambient"))
        return true;
    const float *ambient =
        container_array(ctx, part, "ambient", ambient_shape(T->camera.size), NULL);
    T->ambient = ambient ? image_new(ctx, T->camera.size, 3) : NULL;
    if (T->ambient)
        memcpy(T->ambient->pixels, ambient, 3 * pixel_count(T->camera.size) * sizeof(float));
    return T->ambient != NULL;
}

bool accumulator_merge(Context *ctx, const Parts *parts, ProjectorTransport *T) {
    SCOPED(accumulator_free) Accumulator sums = {0};
    if (!open_from(ctx, &parts->files[0], &sums, T))
        return false;
    for (size_t k = 0; k < parts->count; k++)
        if (!report_progress(ctx, "Merging", (double)k / parts->count) ||
            !accumulator_add(ctx, &parts->files[k], &sums, T))
            return false;
    return accumulator_assemble(ctx, &sums, T);
}
