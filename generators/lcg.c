/* Flawed: BSD's rand(), as one 31-bit decimal integer on each line.
 *
 *   cc -O2 -o lcg generators/lcg.c
 *   ./lcg | rngsdp audit -
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    uint32_t state = argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : 1;
    do {
        state = (state * 1103515245u + 12345u) & 0x7FFFFFFFu;
    } while (printf("%" PRIu32 "\n", state) > 0);
    return 0;
}
