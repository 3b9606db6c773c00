// OpenEXR. Its 3.1 C API cannot read DWA, which compositors use.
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
#include <ImfStandardAttributes.h>
#include <ImfStringAttribute.h>
#include <ImfVecAttribute.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <lumat/image.h>
#include <map>
#include <memory>
#include <string>
#include <vector>

// Last, since their macro fail() would spoil the standard headers.
#include "image/formats/exr_layers.h"
extern "C" {
#include "image/formats/codec.h"
#include "image/formats/exr_rows.h"
}

/* From 3.3 on, OpenEXR prints an error as well as throwing it, unless it is given a handler. */
#if __has_include(<ImfContextInit.h>)
#define QUIETLY(stream)                                                                            \
    "EXR", Imf::ContextInitializer().setInputStream(&(stream)).setErrorHandler([](auto...) {})
#else
#define QUIETLY(stream) stream
#endif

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

// The names are the ASWF Color Interop Forum's.
const char *const INTEROP_ATTRIBUTE = "colorInteropID";
const std::array<std::pair<const char *, Primaries>, 6> INTEROP_SPACES = {{
    {"lin_rec709_scene", REC709},
    {"lin_ap1_scene", ACESCG},
    {"lin_ap0_scene", ACES2065},
    {"lin_p3d65_scene", P3_D65},
    {"lin_rec2020_scene", REC2020},
    {"lin_adobergb_scene", ADOBE_RGB},
}};

// Parts after the first may leave out what they share with it.
template <typename Attribute>
const Attribute *attribute_of(const Imf::MultiPartInputFile &file, int part, const char *name) {
    const auto *own = file.header(part).findTypedAttribute<Attribute>(name);
    return own ? own : file.header(0).findTypedAttribute<Attribute>(name);
}

void read_interop_id(const std::string &id, ImageReading &reading) {
    for (const auto &[name, primaries] : INTEROP_SPACES)
        if (id == name) {
            reading.tags.primaries = primaries;
            return;
        }
    if (id == "data")
        reading.tags.is_data = true;
    else if (id != "unknown" && !is_stated(reading.tags.primaries) && heeds_tags(&reading) &&
             !reading.ctx->files.untagged)
        throw std::runtime_error("lumat does not know its colour space, \"" + id +
                                 "\"; convert it, or say with --untagged which it is");
}

void read_tags(const Imf::MultiPartInputFile &file, const ExrLayer &layer, ImageReading &reading) {
    Tags &tags = reading.tags;
    tags.is_data = layer.is_data, tags.could_be_aces = true;
    if (const auto *flag =
            attribute_of<Imf::IntAttribute>(file, layer.part, "acesImageContainerFlag"))
        tags.primaries = flag->value() ? ACES2065 : tags.primaries;
    if (const auto *own =
            attribute_of<Imf::ChromaticitiesAttribute>(file, layer.part, "chromaticities")) {
        const Imf::Chromaticities &c = own->value();
        tags.primaries = {{{c.red.x, c.red.y},
                           {c.green.x, c.green.y},
                           {c.blue.x, c.blue.y},
                           {c.white.x, c.white.y}}};
    }
    if (const auto *id = attribute_of<Imf::StringAttribute>(file, layer.part, INTEROP_ATTRIBUTE))
        read_interop_id(id->value(), reading);
    if (std::fabs(file.header(layer.part).pixelAspectRatio() - 1) > 0.01f &&
        !reading.decoding.is_texture)
        reading_warn(&reading, "its pixels are not square, but are read as if they were");
}

void write_tags(Primaries primaries, Imf::Header &header) {
    const auto xy = [&](int k) { return Imath::V2f(primaries.xy[k][X], primaries.xy[k][Y]); };
    Imf::addChromaticities(header, {xy(0), xy(1), xy(2), xy(WHITE_POINT)});
    for (const auto &[name, known] : INTEROP_SPACES)
        if (same_primaries(primaries, known))
            header.insert(INTEROP_ATTRIBUTE, Imf::StringAttribute(name));
}

Size size_of(const Box2i &window) {
    return {static_cast<uint32_t>(window.size().x) + 1, static_cast<uint32_t>(window.size().y) + 1};
}

Imf::Slice slice_of(const Image &image, size_t channel, const Box2i &window) {
    const size_t stride = image.channels * sizeof(float);
    return Imf::Slice::Make(Imf::FLOAT, image.pixels + channel, window, stride,
                            stride * image.size.width);
}

// The channels of a file on its way out.
struct Planes {
    std::map<std::string, ExrChannel> by_name;
    bool clips = false;

    void add(Imf::Header &header, const Image &image, const std::string &prefix,
             const std::string &letters, bool as_half) {
        for (size_t c = 0; c < letters.size(); c++) {
            const std::string name = (prefix + letters[c]).substr(0, Imf::Name::MAX_LENGTH);
            header.channels().insert(name, Imf::Channel(as_half ? Imf::HALF : Imf::FLOAT));
            by_name[name] = {&image, c, as_half};
            for (size_t i = 0; as_half && i < pixel_count(image.size); i++)
                clips |= image_pixel(&image, i)[c] > HALF_MAX;
        }
    }

    std::vector<ExrChannel> in_order() const {
        std::vector<ExrChannel> channels;
        channels.reserve(by_name.size());
        for (const auto &entry : by_name)
            channels.push_back(entry.second);
        return channels;
    }
};

// With no pixels, OpenEXR writes the header and a blank table of offsets.
void write_header(const Imf::Header &header, FILE *stream) {
    FileStream target(stream);
    const Imf::OutputFile file(target, header);
}

// Turns what `read` throws into a failure.
template <typename Read> bool read_safely(Context *ctx, Bytes bytes, Read read) {
    MemoryStream stream(bytes);
    try {
        return read(stream);
    } catch (const std::bad_alloc &) {
        return fail(ctx, LUMAT_ERROR_MEMORY, "out of memory");
    } catch (const std::exception &error) {
        return stream.is_cut_off()
                   ? fail(ctx, LUMAT_ERROR_FORMAT, "the EXR image is cut off")
                   : fail(ctx, LUMAT_ERROR_FORMAT, "cannot read the EXR image: %s", error.what());
    }
}

void read_channels(MemoryStream &stream, const ExrLayer &layer, const Box2i &window, Image &data) {
    Imf::MultiPartInputFile file(QUIETLY(stream));
    Imf::InputPart part(file, layer.part);
    Imf::FrameBuffer buffer;
    for (size_t c = 0; c < layer.channels.size(); c++)
        if (!layer.channels[c].empty())
            buffer.insert(layer.channels[c], slice_of(data, c, window));
    if (data.channels == 4)
        buffer.insert(layer.alpha, slice_of(data, 3, window));
    part.setFrameBuffer(buffer);
    part.readPixels(window.min.y, window.max.y);
    for (size_t i = 0; layer.channels.size() == 1 && i < pixel_count(data.size); i++)
        std::fill_n(image_pixel(&data, i) + 1, 2, image_pixel(&data, i)[0]);
}

// Only the RGBA interface rebuilds colour from luminance and subsampled chroma.
void read_luminance_chroma(MemoryStream &stream, const Box2i &window, Image &data) {
    Imf::RgbaInputFile file(stream);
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

struct Source {
    Bytes bytes;
    const ExrLayer &layer;
    const Imf::Header &header;
};

// Each band opens the file for itself, since OpenEXR's own threads belong to the whole process.
bool read_band(Context *ctx, const void *file, size_t top, Image *rows) {
    const Source &source = *static_cast<const Source *>(file);
    Box2i window = source.header.dataWindow();
    window.min.y += static_cast<int>(top);
    window.max.y = window.min.y + static_cast<int>(rows->size.height) - 1;
    return read_safely(ctx, source.bytes, [&](MemoryStream &stream) {
        if (source.layer.part == 0 && source.layer.channels[0] == "Y" &&
            source.header.channels().findChannel("RY"))
            read_luminance_chroma(stream, window, *rows);
        else
            read_channels(stream, source.layer, window, *rows);
        return true;
    });
}

size_t rows_in_block(const Imf::Header &header) {
    if (header.hasTileDescription())
        return header.tileDescription().ySize;
    return header.compression() >= Imf::DWAB_COMPRESSION ? 256 : 32;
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

static Image *decode_exr(ImageReading *reading) {
    Image *image = nullptr;
    read_safely(reading->ctx, reading->bytes, [&](MemoryStream &stream) {
        Imf::MultiPartInputFile file(QUIETLY(stream));
        const ExrLayer layer = choose_layer(file, *reading);
        read_tags(file, layer, *reading);
        const Imf::Header &header = file.header(layer.part);
        const bool alpha = !layer.alpha.empty() && !reading->decoding.no_alpha,
                   fills_frame = header.dataWindow() == header.displayWindow();
        reading->decoding.only_lights &= fills_frame;
        const Source source = {reading->bytes, layer, header};
        const Bands bands = {size_of(header.dataWindow()), alpha ? 4U : 3U, rows_in_block(header),
                             read_band, &source};
        ImagePointer data(read_bands(reading, &bands), image_free);
        image = fills_frame || !data
                    ? data.release()
                    : framed(reading->ctx, *data, header.dataWindow(), header.displayWindow());
        return true;
    });
    return image;
}

static bool decode_exr_light_note(Context *ctx, Bytes bytes, LightNote *note) {
    return read_safely(ctx, bytes, [&](MemoryStream &stream) {
        const Imf::MultiPartInputFile file(QUIETLY(stream));
        const Imf::Header &header = file.header(0);
        if (const auto *light = header.findTypedAttribute<Imf::V3fAttribute>(DIRECTION_ATTRIBUTE))
            *note = {true, false, {light->value().x, light->value().y, light->value().z}};
        if (const auto *flag = header.findTypedAttribute<Imf::IntAttribute>(CALIBRATED_ATTRIBUTE))
            note->calibrated = flag->value() != 0;
        return true;
    });
}

static bool encode_exr(Context *ctx, const Image *image, Encoding encoding, FILE *stream) {
    const LightNote *note = encoding.note;
    try {
        Imf::Header header(static_cast<int>(image->size.width),
                           static_cast<int>(image->size.height));
        if (encoding.uncompressed)
            header.compression() = Imf::NO_COMPRESSION;
        if (!image->is_data)
            write_tags(image_primaries(ctx, image), header);
        if (note) {
            const Imath::V3d direction(note->direction[X], note->direction[Y], note->direction[Z]);
            if (note->has_direction)
                header.insert(DIRECTION_ATTRIBUTE, Imf::V3fAttribute(Imath::V3f(direction)));
            header.insert(CALIBRATED_ATTRIBUTE, Imf::IntAttribute(note->calibrated));
        }
        Planes planes;
        planes.add(header, *image, "", std::string("RGBA", image->channels), encoding.half);
        for (size_t k = 0; k < encoding.layer_count; k++) {
            const lumat_layer &layer = encoding.layers[k];
            const std::string letters = layer.channels;
            planes.add(header, *layer.image, std::string(layer.name) + ".", letters,
                       encoding.half && letters.rfind("RGB", 0) == 0);
        }
        if (planes.clips)
            warn(ctx, "--half clips values above 65504, and this picture has some");
        write_header(header, stream);
        const std::vector<ExrChannel> channels = planes.in_order();
        return write_exr_rows(ctx, channels.data(), channels.size(), !encoding.uncompressed,
                              stream);
    } catch (const std::exception &error) {
        return fail(ctx, LUMAT_ERROR_FILE, "cannot encode the EXR image: %s", error.what());
    }
}

static bool is_exr(Bytes bytes) { return has_signature(bytes, "\x76\x2f\x31\x01"); }

static const std::array<const char *, 2> EXTENSIONS = {".exr", nullptr};
extern "C" const Codec EXR_CODEC = {"EXR",      EXTENSIONS.data(),     is_exr, decode_exr,
                                    encode_exr, decode_exr_light_note, false,  true};
