/* One message for all the plugins that a scene has and lumat lacks. */
#pragma once

#include "scene/xml_properties.h"

/* Reads a plugin that stands in the scene itself. */
typedef void ReadPlugin(Loader *loader, Element *plugin);

/* For a loader that has failed. Its message stands unless there are several. */
void name_unsupported_plugins(const Loader *loader, ReadPlugin *read);
