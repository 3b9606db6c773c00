/* Runs a fuzz target on files, without libFuzzer. */
#include "fuzz.h"

int main(int argc, char **argv) {
    for (int k = 1; k < argc; k++) {
        Context ctx = {0};
        Bytes input = {0};
        if (!file_map(&ctx, argv[k], &input))
            return 1;
        LLVMFuzzerTestOneInput(input.data, input.size);
        file_unmap(&input);
    }
    return argc > 1 ? 0 : 1;
}
