// OpenColorIO has no C API.
#include <OpenColorIO/OpenColorIO.h>

#include <array>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <lumat/context.h>
#include <memory>
#include <stdexcept>
#include <string>

extern "C" {
#include "image/colour/ocio.h"
}

namespace OCIO = OCIO_NAMESPACE;

struct OcioProcessor {
    OCIO::ConstCPUProcessorRcPtr cpu;
};

namespace {

// The ACES 1.0 output transform for a monitor, as the Academy's configurations have it.
OCIO::ConstProcessorRcPtr aces_view(OcioView &view) {
    const auto steps = OCIO::GroupTransform::Create();
    for (const char *style : {"ACES-OUTPUT - ACES2065-1_to_CIE-XYZ-D65 - SDR-VIDEO_1.0",
                              "DISPLAY - CIE-XYZ-D65_to_sRGB"}) {
        const auto step = OCIO::BuiltinTransform::Create();
        step->setStyle(style);
        steps->appendTransform(step);
    }
    view.input = ACES2065, view.is_srgb = true;
    return OCIO::Config::CreateRaw()->getProcessor(steps);
}

// A colour space of the configuration whose primaries are known.
const char *choose_input(Context *ctx, const OCIO::Config &config, OcioView &view) {
    const std::array<std::pair<const char *, Primaries>, 8> known = {{
        {"aces_interchange", ACES2065},
        {"ACEScg", ACESCG},
        {"ACES - ACEScg", ACESCG},
        {"ACES2065-1", ACES2065},
        {"Linear Rec.709 (sRGB)", REC709},
        {"Linear Rec.709", REC709},
        {"lin_rec709", REC709},
        {"lin_srgb", REC709},
    }};
    for (const auto &[name, primaries] : known)
        if (config.getColorSpace(name)) {
            view.input = primaries;
            return name;
        }
    view.input = working_space(ctx);
    warn(ctx, "$OCIO has no aces_interchange role, so its scene_linear is taken to be %s",
         primaries_name(view.input));
    return OCIO::ROLE_SCENE_LINEAR;
}

// Either name may hold a slash, so each pair is tried.
OCIO::ConstProcessorRcPtr users_view(Context *ctx, const std::string &wanted, OcioView &view) {
    const char *path = std::getenv("OCIO");
    if (!path || !*path)
        throw std::runtime_error("$OCIO names no configuration");
    const auto config = OCIO::Config::CreateFromFile(path);
    std::string known;
    for (int d = 0; d < config->getNumDisplays(); d++) {
        const char *display = config->getDisplay(d);
        for (int v = 0; v < config->getNumViews(display); v++) {
            const char *own = config->getView(display, v);
            const std::string name = std::string(display) + "/" + own;
            known += (known.empty() ? "\"" : ", \"") + name + "\"";
            if (name != wanted)
                continue;
            view.is_srgb = strcasestr(display, "srgb") || strcasestr(own, "srgb");
            return config->getProcessor(choose_input(ctx, *config, view), display, own,
                                        OCIO::TRANSFORM_DIR_FORWARD);
        }
    }
    throw std::runtime_error(std::string(path) + " has only " + known);
}

} // namespace

OcioView *ocio_view_new(Context *ctx, const char *name) {
    try {
        auto view = std::make_unique<OcioView>();
        if (std::strcmp(name, "aces") != 0 && !std::strchr(name, '/'))
            throw std::runtime_error("a view is srgb, aces or DISPLAY/VIEW");
        const auto processor =
            std::strcmp(name, "aces") == 0 ? aces_view(*view) : users_view(ctx, name, *view);
        view->processor = new OcioProcessor{processor->getDefaultCPUProcessor()};
        return view.release();
    } catch (const std::exception &error) {
        record_failure(ctx, LUMAT_ERROR_ARGUMENT, "cannot use the view \"%s\": %s", name,
                       error.what());
        return nullptr;
    }
}

void ocio_view_free(OcioView *view) {
    if (view)
        delete view->processor;
    delete view;
}

void ocio_view_apply(const OcioView *view, Vec3 *pixels, size_t count) {
    OCIO::PackedImageDesc row(pixels, static_cast<long>(count), 1, 4);
    view->processor->cpu->apply(row);
}
