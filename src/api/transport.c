#include "api/call.h"
#include "relight/shot/open_file.h"

lumat_status lumat_transport_open(lumat_context *ctx, const char *path,
                                  lumat_transport **transport) {
    return DELIVER(ctx, transport, transport_open(ctx, path));
}

void lumat_transport_free(lumat_transport *transport) { transport_free(transport); }

lumat_status lumat_transport_verify(lumat_context *ctx, const lumat_transport *transport) {
    return status_of(ctx, container_verify(ctx, &transport->file));
}

void lumat_transport_describe(const lumat_transport *transport, lumat_transport_info *info) {
    const bool is_stage = transport->kind == LUMAT_KIND_STAGE;
    const StageSetup *stage = &transport->stage.setup;
    const Provenance *provenance = is_stage ? &stage->provenance : &transport->projector.provenance;
    const Pinhole *camera = is_stage ? &stage->camera : &transport->projector.camera;
    lumat_transport_info known = {.kind = transport->kind,
                                  .format_version = transport->file.version,
                                  .camera = camera->size,
                                  .projector = transport->projector.projector.size,
                                  .lights = stage->lights,
                                  .spp = provenance->spp,
                                  .patterns = provenance->patterns,
                                  .bytes = transport->file.file.size,
                                  .method = provenance->method,
                                  .soft_lights = provenance->soft_lights,
                                  .psnr = transport->stage.psnr,
                                  .scene_bytes = stage->scene.size,
                                  .colour_space = primaries_name(provenance->primaries),
                                  .check = transport->projector.check.psnr,
                                  .fault = is_stage ? "" : transport->projector.check.fault,
                                  .flicker = (float)transport->projector.check.flicker,
                                  .curve = (float)transport->projector.check.curve,
                                  .has_response = transport->projector.response.is_known,
                                  .has_ground = has_pass(stage, PASS_GROUND),
                                  .has_passes = has_pass(stage, PASS_DIFFUSE),
                                  .lamps = provenance->lamps ? provenance->lamps : "",
                                  .width = provenance->pixel_width * camera->size.width};
    memcpy(known.primaries, provenance->primaries.xy, sizeof known.primaries);
    store3(known.camera_axes[0], camera->axes.s);
    store3(known.camera_axes[1], camera->axes.t);
    store3(known.camera_axes[2], camera->axes.n);
    write_result(info, &known, sizeof known);
}
