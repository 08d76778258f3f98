/* Sound: SplitMix64, as raw 64-bit words.
 *
 *   cc -O2 -o splitmix64 generators/splitmix64.c
 *   rngsdp audit --cmd './splitmix64 {seed}' --word 64
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 8192 };

int main(int argc, char **argv) {
    uint64_t state = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
    static uint64_t words[COUNT];
    do {
        for (int i = 0; i < COUNT; i++) {
            uint64_t z = state += 0x9E3779B97F4A7C15;
            z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
            z = (z ^ z >> 27) * 0x94D049BB133111EB;
            words[i] = z ^ z >> 31;
        }
    } while (fwrite(words, sizeof *words, COUNT, stdout) == COUNT);
    return 0;
}
