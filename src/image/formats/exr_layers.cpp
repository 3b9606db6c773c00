#include <ImfChannelList.h>
#include <ImfHeader.h>

#include <algorithm>
#include <map>
#include <stdexcept>

// Last, since its macro fail() would spoil the standard headers.
#include "image/formats/exr_layers.h"

namespace {

std::string lower_case(std::string text) {
    for (char &c : text)
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return text;
}

std::string last_word(const std::string &name) {
    return lower_case(name.substr(name.rfind('.') + 1));
}

// From each channel's last word to its whole name.
using Channels = std::map<std::string, std::string>;

std::string either(const Channels &channels, const char *letter, const char *word) {
    const auto found = channels.count(letter) ? channels.find(letter) : channels.find(word);
    return found == channels.end() ? "" : found->second;
}

ExrLayer layer_of(const std::string &name, int part, const Channels &all) {
    ExrLayer layer = {
        name,
        part,
        {either(all, "r", "red"), either(all, "g", "green"), either(all, "b", "blue")},
        either(all, "a", "alpha"),
        false};
    if (std::count(layer.channels.begin(), layer.channels.end(), "") < 3)
        return layer;
    layer.is_data = !all.count("y") || all.count("x");
    if (all.count("x") || all.count("u"))
        layer.channels = {either(all, "x", "u"), either(all, "y", "v"), either(all, "z", "w")};
    else
        layer.channels = {all.count("y") ? all.at("y") : all.begin()->second};
    return layer;
}

std::vector<ExrLayer> layers_of(const Imf::MultiPartInputFile &file) {
    std::vector<ExrLayer> layers;
    for (int part = 0; part < file.parts(); part++) {
        const Imf::Header &header = file.header(part);
        std::map<std::string, Channels> prefixes;
        for (auto channel = header.channels().begin(); channel != header.channels().end();
             ++channel) {
            const std::string name = channel.name();
            const size_t dot = name.rfind('.');
            prefixes[dot == std::string::npos ? "" : name.substr(0, dot)].emplace(last_word(name),
                                                                                  name);
        }
        const std::string own = file.parts() > 1 && header.hasName() ? header.name() : "";
        for (const auto &[prefix, channels] : prefixes)
            layers.push_back(layer_of(prefix.empty() ? own : prefix, part, channels));
    }

    // Parts may use one prefix each for their own layers, as the two eyes of a stereo file do.
    std::map<std::string, int> uses;
    for (const ExrLayer &layer : layers)
        uses[layer.name]++;
    for (ExrLayer &layer : layers)
        if (uses[layer.name] > 1 && file.header(layer.part).hasName())
            layer.name = file.header(layer.part).name() + "." + layer.name;
    return layers;
}

// Blender's compositor comes after its view layers.
int beauty_rank(const ExrLayer &layer) {
    const std::string word = last_word(layer.name);
    const std::vector<std::string> beauties = {"combined", "rgb",  "beauty",
                                               "c",        "main", "finalimage"};
    if (layer.is_data)
        return 0;
    if (layer.name.empty() || lower_case(layer.name) == "composite.combined")
        return 3;
    const bool is_beauty = std::count(beauties.begin(), beauties.end(), word) > 0 ||
                           lower_case(layer.name).rfind("rgba", 0) == 0;
    return is_beauty ? 2 : 1;
}

std::string names_of(const std::vector<ExrLayer> &layers, const ExrLayer *except = nullptr) {
    enum { MOST_BYTES = 500 };
    std::string names;
    for (const ExrLayer &layer : layers)
        if (&layer != except)
            names += (names.empty() ? "" : ", ") + (layer.name.empty() ? "rgba" : layer.name);
    return names.size() > MOST_BYTES ? names.substr(0, MOST_BYTES) + "..." : names;
}

// By its whole name, or else by its last word.
std::vector<ExrLayer> layers_named(const std::vector<ExrLayer> &layers, const std::string &wanted) {
    std::vector<ExrLayer> found;
    for (const ExrLayer &layer : layers)
        if (layer.name == wanted || (layer.name.empty() && wanted == "rgba"))
            return {layer};
    for (const ExrLayer &layer : layers)
        if (lower_case(layer.name) == lower_case(wanted) ||
            last_word(layer.name) == lower_case(wanted))
            found.push_back(layer);
    return found;
}

} // namespace

ExrLayer choose_layer(const Imf::MultiPartInputFile &file, const ImageReading &reading) {
    const std::vector<ExrLayer> layers = layers_of(file);
    if (const char *wanted = wanted_layer(&reading)) {
        const std::vector<ExrLayer> found = layers_named(layers, wanted);
        if (found.size() == 1)
            return found[0];
        if (found.size() > 1)
            throw std::runtime_error("the layer \"" + std::string(wanted) + "\" could be " +
                                     names_of(found));
        if (layers.size() != 1 || !layers[0].name.empty())
            throw std::runtime_error("it has no layer \"" + std::string(wanted) + "\", but only " +
                                     names_of(layers));
        reading_warn(&reading, "it has no layers, so --layer has no effect on it");
    }
    const auto best =
        std::max_element(layers.begin(), layers.end(), [](const auto &a, const auto &b) {
            return beauty_rank(a) < beauty_rank(b);
        });
    if (best == layers.end() || best->is_data)
        throw std::runtime_error("it has no R, G, B or Y channel; choose its data with --layer: " +
                                 names_of(layers));
    const auto equals = std::count_if(layers.begin(), layers.end(), [&](const ExrLayer &layer) {
        return beauty_rank(layer) == beauty_rank(*best);
    });
    // A stereo file has rgba_left and rgba_right, and its first view is its default.
    const bool is_a_view = lower_case(best->name).rfind("rgba_", 0) == 0;
    if (equals > 1 && !reading.decoding.is_texture && !is_a_view)
        throw std::runtime_error("no layer is clearly the picture; choose one with --layer: " +
                                 names_of(layers));
    if (equals > 1)
        reading_warn(&reading, "no layer is clearly the picture, so %s is taken, and not %s",
                     best->name.c_str(), names_of(layers, &*best).c_str());
    return *best;
}
