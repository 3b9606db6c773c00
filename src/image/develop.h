/* From a codec's values and tags to an upright image in linear light. */
#pragma once

#include "image/reading.h"

/* It takes the image. A failure's message lacks the file's name. */
Image *develop(ImageReading *reading, Image *stored);
