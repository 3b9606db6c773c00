// OpenEXR. This is the only C++: OpenEXR 3.1's C API cannot read DWA, which compositors use.
#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputPart.h>
#include <ImfIntAttribute.h>
#include <ImfMultiPartInputFile.h>
#include <ImfOutputFile.h>
#include <ImfRgbaFile.h>
#include <ImfVecAttribute.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <lumat/image.h>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

extern "C" {
#include "image/codec.h"
}

namespace {

using Imath::Box2i;
using ImagePointer = std::unique_ptr<Image, void (*)(Image *)>;

class MemoryStream : public Imf::IStream {
  public:
    explicit MemoryStream(Bytes source) : Imf::IStream("EXR"), bytes(source) {}
    bool read(char *buffer, int size) override {
        if (at > bytes.size || static_cast<size_t>(size) > bytes.size - at) {
            ran_out = true;
            throw Iex::InputExc("cut off");
        }
        std::memcpy(buffer, bytes.data + at, static_cast<size_t>(size));
        at += static_cast<size_t>(size);
        return at < bytes.size;
    }
    uint64_t tellg() override { return at; }
    void seekg(uint64_t position) override { at = position; }
    bool is_cut_off() const { return ran_out; }

  private:
    Bytes bytes;
    uint64_t at = 0;
    bool ran_out = false;
};

class FileStream : public Imf::OStream {
  public:
    explicit FileStream(FILE *target) : Imf::OStream("EXR"), file(target) {}
    void write(const char *data, int size) override {
        if (std::fwrite(data, 1, static_cast<size_t>(size), file) != static_cast<size_t>(size))
            throw Iex::IoExc("the write failed");
    }
    uint64_t tellp() override { return static_cast<uint64_t>(ftello(file)); }
    void seekp(uint64_t position) override {
        if (fseeko(file, static_cast<off_t>(position), SEEK_SET) != 0)
            throw Iex::IoExc("the seek failed");
    }

  private:
    FILE *file;
};

// The channels that a viewer would show. `colour` has three names, or one for grey.
struct View {
    int part;
    std::vector<std::string> colour;
    std::string alpha;
};

std::optional<View> layer_view(const Imf::ChannelList &channels, int part,
                               const std::string &prefix) {
    const auto has = [&](const char *name) {
        return channels.findChannel(prefix + name) != nullptr;
    };
    const std::string alpha = has("A") ? prefix + "A" : "";
    if (has("R") || has("G") || has("B"))
        return View{part, {prefix + "R", prefix + "G", prefix + "B"}, alpha};
    if (has("Y") && !has("X"))
        return View{part, {prefix + "Y"}, alpha};
    return std::nullopt;
}

// The first plain R, G, B or Y of any part, or else the first layer that has them.
View choose_view(const Imf::MultiPartInputFile &file) {
    for (int part = 0; part < file.parts(); part++)
        if (const auto view = layer_view(file.header(part).channels(), part, ""))
            return *view;
    for (int part = 0; part < file.parts(); part++) {
        std::set<std::string> layers;
        file.header(part).channels().layers(layers);
        for (const std::string &layer : layers)
            if (const auto view = layer_view(file.header(part).channels(), part, layer + "."))
                return *view;
    }
    throw Iex::InputExc("it has no R, G, B or Y channel");
}

Size size_of(const Box2i &window) {
    return {static_cast<uint32_t>(window.size().x) + 1, static_cast<uint32_t>(window.size().y) + 1};
}

Imf::Slice slice_of(const Image &image, size_t channel, const Box2i &window) {
    const size_t stride = image.channels * sizeof(float);
    return Imf::Slice::Make(Imf::FLOAT, image.pixels + channel, window, stride,
                            stride * image.size.width);
}

void read_channels(Imf::MultiPartInputFile &file, const View &view, Image &data) {
    Imf::InputPart part(file, view.part);
    const Box2i window = part.header().dataWindow();
    Imf::FrameBuffer buffer;
    for (size_t c = 0; c < view.colour.size(); c++)
        buffer.insert(view.colour[c], slice_of(data, c, window));
    if (data.channels == 4)
        buffer.insert(view.alpha, slice_of(data, 3, window));
    part.setFrameBuffer(buffer);
    part.readPixels(window.min.y, window.max.y);
    for (size_t i = 0; view.colour.size() == 1 && i < pixel_count(data.size); i++)
        std::fill_n(image_pixel(&data, i) + 1, 2, image_pixel(&data, i)[0]);
}

// Only the RGBA interface rebuilds colour from luminance and subsampled chroma.
void read_luminance_chroma(Bytes bytes, Image &data) {
    MemoryStream stream(bytes);
    Imf::RgbaInputFile file(stream);
    const Box2i window = file.dataWindow();
    std::vector<Imf::Rgba> row(data.size.width);
    file.setFrameBuffer(row.data() - window.min.x, 1, 0);
    float *pixel = data.pixels;
    for (int y = window.min.y; y <= window.max.y; y++) {
        file.readPixels(y);
        for (const Imf::Rgba &in : row)
            pixel = std::copy_n(std::array<float, 4>{in.r, in.g, in.b, in.a}.begin(), data.channels,
                                pixel);
    }
}

// Crops or pads the data window to the display window.
Image *framed(Context *ctx, const Image &data, const Box2i &window, const Box2i &display) {
    Image *image = image_new(ctx, size_of(display), data.channels);
    const int left = std::max(window.min.x, display.min.x);
    const int right = std::min(window.max.x, display.max.x);
    const auto row_start = [left](const Image &of, const Box2i &box, int y) {
        return image_pixel(&of, static_cast<size_t>(y - box.min.y) * of.size.width +
                                    static_cast<size_t>(left - box.min.x));
    };
    for (int y = std::max(window.min.y, display.min.y);
         image && left <= right && y <= std::min(window.max.y, display.max.y); y++)
        std::copy_n(row_start(data, window, y),
                    static_cast<size_t>(right - left + 1) * data.channels,
                    row_start(*image, display, y));
    return image;
}

} // namespace

static Image *decode_exr(Context *ctx, Bytes bytes, Decoding decoding) {
    MemoryStream stream(bytes);
    try {
        Imf::MultiPartInputFile file(stream);
        const View view = choose_view(file);
        const Imf::Header &header = file.header(view.part);
        const bool alpha = !view.alpha.empty() && !decoding.no_alpha;
        ImagePointer data(image_new(ctx, size_of(header.dataWindow()), alpha ? 4 : 3), image_free);
        if (!data)
            return nullptr;
        if (view.part == 0 && header.channels().findChannel("RY"))
            read_luminance_chroma(bytes, *data);
        else
            read_channels(file, view, *data);
        return header.dataWindow() == header.displayWindow()
                   ? data.release()
                   : framed(ctx, *data, header.dataWindow(), header.displayWindow());
    } catch (const std::exception &error) {
        if (stream.is_cut_off())
            record_failure(ctx, LUMAT_ERROR_FORMAT, "the EXR image is cut off");
        else
            record_failure(ctx, LUMAT_ERROR_FORMAT, "cannot read the EXR image: %s", error.what());
        return nullptr;
    }
}

static bool decode_exr_light_note(Context *ctx, Bytes bytes, LightNote *note) {
    MemoryStream stream(bytes);
    try {
        const Imf::MultiPartInputFile file(stream);
        const Imf::Header &header = file.header(0);
        if (const auto *light = header.findTypedAttribute<Imf::V3fAttribute>(DIRECTION_ATTRIBUTE))
            *note = {true, false, {light->value().x, light->value().y, light->value().z}};
        if (const auto *flag = header.findTypedAttribute<Imf::IntAttribute>(CALIBRATED_ATTRIBUTE))
            note->calibrated = flag->value() != 0;
        return true;
    } catch (const std::exception &error) {
        return fail(ctx, LUMAT_ERROR_FORMAT, "cannot read the EXR image: %s", error.what());
    }
}

static bool encode_exr(Context *ctx, const Image *image, const lumat_write_opts *opts,
                       FILE *stream) {
    return encode_noted_exr(ctx, image, opts->half, nullptr, stream);
}

bool encode_noted_exr(Context *ctx, const Image *image, bool as_half, const LightNote *note,
                      FILE *stream) {
    try {
        std::vector<Imath::half> halves;
        if (as_half)
            for (size_t i = 0; i < pixel_count(image->size) * image->channels; i++)
                halves.emplace_back(clamp_f(image->pixels[i], -HALF_MAX, HALF_MAX));

        Imf::Header header(static_cast<int>(image->size.width),
                           static_cast<int>(image->size.height));
        if (note) {
            const Imath::V3d direction(note->direction[X], note->direction[Y], note->direction[Z]);
            header.insert(DIRECTION_ATTRIBUTE, Imf::V3fAttribute(Imath::V3f(direction)));
            header.insert(CALIBRATED_ATTRIBUTE, Imf::IntAttribute(note->calibrated));
        }
        Imf::FrameBuffer buffer;
        for (size_t c = 0; c < image->channels; c++) {
            const std::string name(1, "RGBA"[c]);
            header.channels().insert(name, Imf::Channel(as_half ? Imf::HALF : Imf::FLOAT));
            const size_t stride = image->channels * sizeof(Imath::half);
            buffer.insert(name, as_half
                                    ? Imf::Slice::Make(Imf::HALF, &halves[c], header.dataWindow(),
                                                       stride, stride * image->size.width)
                                    : slice_of(*image, c, header.dataWindow()));
        }
        FileStream target(stream);
        Imf::OutputFile file(target, header);
        file.setFrameBuffer(buffer);
        file.writePixels(static_cast<int>(image->size.height));
        return true;
    } catch (const std::exception &error) {
        return fail(ctx, LUMAT_ERROR_FILE, "cannot encode the EXR image: %s", error.what());
    }
}

extern "C" const Codec EXR_CODEC = {"EXR",      {".exr"},   {"\x76\x2f\x31\x01"},
                                    decode_exr, encode_exr, decode_exr_light_note};
