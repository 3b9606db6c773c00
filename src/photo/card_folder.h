/* Photographs of a plain card, one under each of a set's lamps. */
#pragma once

#include "photo/light_file.h"

/* Fills a small picture for each photograph, of the same part of the sensor. They are paired by
 * their names, or else by their order. Free the pictures even if this fails. */
bool read_cards(Context *ctx, const Photographs *photographs, const lumat_import_opts *opts,
                Size sensor, Image **cards);
