"""Each compiled generator of the catalogue, under its own name, in Python's unbounded integers."""

from itertools import islice

from rngsdp.sources.catalogue.lagged import _go_cooked, _go_ring

M32, M64, PRIME = 2**32, 2**64, 2**31 - 1


def congruential(x, multiplier, increment, modulus, shift=0):
    while True:
        x = (multiplier * x + increment) % modulus
        yield x >> shift


def lcg(seed):
    return congruential(seed, 1103515245, 12345, 2**31)


def randu(seed):
    return congruential(seed, 65539, 0, 2**31)


def minstd(seed):
    return congruential(seed, 16807, 0, PRIME)


def msvc(seed):
    return congruential(seed, 214013, 2531011, 2**31, 16)


def drand48(seed):
    return congruential(seed * 2**16 + 0x330E, 0x5DEECE66D, 11, 2**48, 16)


def java(seed):
    return congruential(seed ^ 0x5DEECE66D, 0x5DEECE66D, 11, 2**48, 16)


def lehmer64(seed):
    high, low = expanded(seed, 2)
    return congruential(high * M64 + (low | 1), 0xDA942042E4DD58B5, 0, 2**128, 64)


def splitmix64(seed):
    for z in congruential(seed, 1, 0x9E3779B97F4A7C15, M64):
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % M64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % M64
        yield z ^ z >> 31


def expanded(seed, count):
    return list(islice(splitmix64(seed), count))


def rotated(x, left, bits=64):
    return (x << left | x >> bits - left) % 2**bits


def pcg32(seed):
    for x in congruential(seed + 109, 6364136223846793005, 109, M64):
        yield rotated(((x ^ x >> 18) >> 27) % M32, 32 - (x >> 59), 32)


def additive(past, short, long, modulus):
    while True:
        past.append((past[-short] + past[-long]) % modulus)
        yield past[-1]


def int32(x):
    return (x + 2**31) % M32 - 2**31


def random(seed):
    past = [int32(seed or 1), *islice(minstd(int32(seed or 1)), 30)]
    return (x >> 1 for x in islice(additive(past + past[:3], 3, 31, M32), 310, None))


def go(seed):
    """The seeding is shared with the catalogue, and is checked by Go's own outputs."""
    return additive((_go_ring(seed % PRIME or 89482311, 20) ^ _go_cooked()).tolist(), 273, 607, M64)


def dotnet(seed):
    def wrapped(x):
        return x + PRIME if x < 0 else x

    table = [0] * 55 + [161803398 - min(abs(seed), PRIME)]
    previous, value = table[55], 1
    for i in range(1, 55):
        table[21 * i % 55] = value
        previous, value = value, wrapped(int32(previous - value))
    for i in list(range(1, 56)) * 4:
        table[i] = wrapped(int32(table[i] - table[1 + (i + 30) % 55]))
    while True:
        x = int32(table[-55] - table[-34])
        table.append(wrapped(x - 1 if x == PRIME else x))
        yield table[-1] % M32


def mwc1616(seed):
    high, low = (1 + word % (18030 * 2**16 - 2) for word in expanded(seed, 2))
    while True:
        high, low = 18030 * (high % 2**16) + (high >> 16), 30903 * (low % 2**16) + (low >> 16)
        yield high % 2**16 << 16 | low % 2**16


def mwc256(seed):
    x, y, z, carry = *expanded(seed, 3), 1
    while True:
        yield z
        x, y, (carry, z) = y, z, divmod(0xFFF62CF2CCC0CDAF * x + carry, M64)


def mrg32k3a(seed):
    m1, m2 = M32 - 209, M32 - 22853
    state = [1 + word % (m2 - 1) for word in expanded(seed, 6)]
    a, b = state[:3], state[3:]
    while True:
        a.append((1403580 * a[-2] - 810728 * a[-3]) % m1)
        b.append((527612 * b[-1] - 1370589 * b[-3]) % m2)
        yield (a[-1] - b[-1]) % m1 or m1


def xorshift(x, a, b, c, modulus):
    while True:
        x ^= (x << a) % modulus
        x ^= x >> b
        x ^= (x << c) % modulus
        yield x


def xorshift32(seed):
    return xorshift(seed, 13, 17, 5, M32)


def xorshift64(seed):
    return xorshift(seed, 13, 7, 17, M64)


def xorshift128(seed):
    past = [word >> 32 for word in expanded(seed, 4)]
    while True:
        t = past[-4] ^ (past[-4] << 11) % M32
        past.append(past[-1] ^ past[-1] >> 19 ^ t ^ t >> 8)
        yield past[-1]


def xorshift128_plus(seed):
    x, y = expanded(seed, 2)
    while True:
        x ^= (x << 23) % M64
        x, y = y, x ^ y ^ x >> 17 ^ y >> 26
        yield (x + y) % M64


def xoroshiro128_plus(seed):
    a, b = expanded(seed, 2)
    while True:
        yield (a + b) % M64
        b ^= a
        a, b = rotated(a, 24) ^ b ^ (b << 16) % M64, rotated(b, 37)


def xoshiro256_states(seed):
    s = expanded(seed, 4)
    while True:
        yield s
        t = (s[1] << 17) % M64
        s[2] ^= s[0]
        s[3] ^= s[1]
        s[1] ^= s[2]
        s[0] ^= s[3]
        s[2] ^= t
        s[3] = rotated(s[3], 45)


def xoshiro256_plus(seed):
    return ((s[0] + s[3]) % M64 for s in xoshiro256_states(seed))


def xoshiro256_plusplus(seed):
    return ((rotated((s[0] + s[3]) % M64, 23) + s[0]) % M64 for s in xoshiro256_states(seed))


def xoshiro256_starstar(seed):
    return (rotated(s[1] * 5 % M64, 7) * 9 % M64 for s in xoshiro256_states(seed))
