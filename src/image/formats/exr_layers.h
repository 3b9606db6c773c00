// Which of an EXR's channels make the picture.
#pragma once

#include <ImfMultiPartInputFile.h>

#include <cmath>
#include <cstring>
#include <lumat/image.h>
#include <string>
#include <vector>

extern "C" {
#include "image/formats/reading.h"
}

struct ExrLayer {
    std::string name; // Its channels' prefix, or else its part's name.
    int part;
    std::vector<std::string> channels; // Three, or one for grey.
    std::string alpha;
    bool is_data;
};

// The layer that the user has asked for, or else the beauty. It throws if there is none.
ExrLayer choose_layer(const Imf::MultiPartInputFile &file, const ImageReading &reading);
