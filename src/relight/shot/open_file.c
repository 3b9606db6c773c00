#include "relight/shot/open_file.h"

#include "transport/file/shard.h"

#include <stdatomic.h>

static bool read_stage(Context *ctx, lumat_transport *transport) {
    const StageSetup *setup = &transport->stage.setup;
    if (!stage_read(ctx, &transport->file, &transport->stage))
        return false;
    transport->dome =
        dome_new(ctx, setup->directions, setup->lights, setup->triangles, setup->triangle_count);
    if (!transport->dome && ctx->status != LUMAT_ERROR_MEMORY)
        return fail_damaged(ctx, &transport->file, "%s", ctx->message);
    return transport->dome && light_stage_open(ctx, &transport->file, &transport->stage,
                                               transport->dome, &transport->light_stage);
}

static bool read_projector(Context *ctx, lumat_transport *transport) {
    if (!projector_transport_read(ctx, &transport->file, &transport->projector))
        return false;
    if (*transport->projector.check.fault)
        warn(ctx, "%s: this capture failed its check, on %s, so its pictures may be wrong",
             transport->file.path, transport->projector.check.fault);
    return true;
}

static bool read_transport(Context *ctx, const char *path, lumat_transport *transport) {
    if (!check_isa_setting(ctx) || !container_open(ctx, path, &transport->file) ||
        !check_whole(ctx, &transport->file))
        return false;
    const char *kind = container_text(&transport->file, "kind");
    if (strcmp(kind, "projector") == 0) {
        transport->kind = LUMAT_KIND_PROJECTOR;
        return read_projector(ctx, transport);
    }
    if (strcmp(kind, "stage") == 0) {
        transport->kind = LUMAT_KIND_STAGE;
        return read_stage(ctx, transport);
    }
    return fail(ctx, LUMAT_ERROR_UNSUPPORTED, "%s: lumat %s does not know the kind \"%s\"", path,
                lumat_version(), kind);
}

lumat_transport *transport_open(Context *ctx, const char *path) {
    lumat_transport *opened = allocate(ctx, 1, sizeof(lumat_transport));
    if (opened && !read_transport(ctx, path, opened))
        transport_free(TAKE(opened));
    return opened;
}

void transport_free(lumat_transport *transport) {
    if (!transport)
        return;
    loan_end(&(Loan){transport});
    light_stage_close(&transport->light_stage);
    dome_free(transport->dome);
    projector_transport_free(&transport->projector);
    container_close(&transport->file);
    free(transport);
}

bool loan_start(Context *ctx, const lumat_transport *transport, const Recipe *recipe, Loan *loan) {
    if (!check_relightable(ctx, transport) ||
        !recipe_resolve_light(ctx, recipe, primaries_of(transport), &loan->lighting) ||
        !place_subject(ctx, transport->light_stage, &loan->lighting))
        return false;
    loan->owner = (lumat_transport *)transport;
    loan->relighter = atomic_exchange(&loan->owner->idle, NULL);
    if (!loan->relighter && (loan->relighter = allocate(ctx, 1, sizeof(Relighter))))
        loan->relighter->stage = transport->light_stage;
    return loan->relighter != NULL;
}

void loan_end(Loan *loan) {
    SCOPED_MEMORY Relighter *spare =
        loan->owner ? atomic_exchange(&loan->owner->idle, loan->relighter) : NULL;
    if (spare)
        relighter_free(spare);
}

Image *picture_of(Context *ctx, const lumat_transport *transport, Image *picture) {
    if (picture && !container_is_unchanged(ctx, &transport->file))
        image_release(&picture);
    return image_tagged(picture, primaries_of(transport));
}

bool check_kind(Context *ctx, const lumat_transport *transport, lumat_kind needed) {
    if (transport->kind == needed)
        return true;
    return fail(ctx, LUMAT_ERROR_ARGUMENT,
                needed == LUMAT_KIND_STAGE ? "%s: this is a projector's capture, lit by patterns; "
                                             "a panorama or weights need a light stage"
                                           : "%s: this is a light stage, lit by panoramas; a "
                                             "pattern or a dual needs a projector's capture",
                transport->file.path);
}

bool check_usable(Context *ctx, const lumat_transport *transport, lumat_kind needed) {
    return check_kind(ctx, transport, needed) && container_is_unchanged(ctx, &transport->file) &&
           (needed == LUMAT_KIND_STAGE ? stage_verify(ctx, &transport->stage, MAIN_PARTS)
                                       : container_verify(ctx, &transport->file));
}

bool check_relightable(Context *ctx, const lumat_transport *transport) {
    return check_kind(ctx, transport, LUMAT_KIND_STAGE) &&
           container_is_unchanged(ctx, &transport->file) &&
           stage_verify(ctx, &transport->stage, PART_COMMON | PART_GROUND);
}

bool check_weights(Context *ctx, const lumat_transport *transport, const float *weights,
                   uint32_t lights) {
    if (lights != transport->dome->lights)
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "%s: the stage has %u lights, but there are weights for %u",
                    transport->file.path, transport->dome->lights, lights);
    return check_finite_weights(ctx, weights, lights);
}
