#include "base/text/foreign.h"

#define CONVERT ", which lumat does not read; save it as EXR, TIFF or PNG"
#define FITTED ", which is a fit to photographs; import the photographs' .lp file instead"

static const struct {
    size_t offset;
    const char *signature, *what;
} FORMATS[] = {
    {0, "PTM_1.", "a polynomial texture map" FITTED},
    {0, "#HSH", "an RTI file" FITTED},
    {0, "version https://git-lfs", "a Git LFS pointer, not the file; run git lfs pull"},
    {4, "ftyphei", "a HEIC image" CONVERT},
    {4, "ftypmif1", "a HEIF image" CONVERT},
    {4, "ftypavi", "an AVIF image" CONVERT},
    {4, "JXL ", "a JPEG XL image" CONVERT},
    {4, "jP  ", "a JPEG 2000 image" CONVERT},
    {0, "GIF8", "a GIF image" CONVERT},
    {0, "8BPS", "a Photoshop document" CONVERT},
    {0, "SDPX", "a DPX image" CONVERT},
    {0, "XPDS", "a DPX image" CONVERT},
    {0, "PF\n", "a PFM image" CONVERT},
};

bool check_not_foreign(Context *ctx, const char *name, Bytes bytes) {
    for (size_t k = 0; k < COUNT_OF(FORMATS); k++)
        if (has_signature_at(bytes, FORMATS[k].offset, FORMATS[k].signature))
            return fail(ctx, LUMAT_ERROR_FORMAT, "%s: this is %s", name, FORMATS[k].what);
    return true;
}
