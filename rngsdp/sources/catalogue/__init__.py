"""The built-in generators. This table imports none of them, so only the chosen one is compiled."""

import pkgutil
from dataclasses import dataclass
from typing import Any

from rngsdp.errors import RngsdpError, unknown_name


@dataclass(frozen=True)
class BuiltIn:
    """A generator of the catalogue."""

    factory: str
    """`module:function`, in this package after a dot. Takes a seed; returns `draw(count)` or a generator."""
    word: int
    bits: int
    seeds: range | None
    """The seeds that it takes, or None if it cannot be seeded."""
    summary: str
    citation: str

    def start(self, seed: int) -> Any:
        if self.seeds is not None and seed not in self.seeds:
            raise RngsdpError(f"this generator takes seeds from {self.seeds[0]} to {self.seeds[-1]}, not {seed}")
        return pkgutil.resolve_name(__name__ + self.factory if self.factory[0] == "." else self.factory)(seed)


_U31, _U32, _U64, _U128 = range(2**31), range(2**32), range(2**64), range(2**128)
_I32, _I64 = range(-(2**31), 2**31), range(-(2**63), 2**63)
_MARSAGLIA = "Marsaglia (2003), Xorshift RNGs"
_SCRAMBLED = "Blackman and Vigna (2021), Scrambled linear pseudorandom number generators"
_PCG = "O'Neill (2014), PCG: a family of simple fast space-efficient statistically good algorithms"
_TWISTER = "Matsumoto and Nishimura (1998), Mersenne Twister"

# fmt: off
GENERATORS = {
    "lcg": BuiltIn(".congruential:bsd", 32, 31, _U31,
        "BSD rand(): x = 1103515245 x + 12345 mod 2^31", "4.2BSD rand(3); the rand() of Chubb, Lu and Sperling"),
    "random": BuiltIn(".lagged:glibc", 32, 31, _U32,
        "BSD and glibc random(): additive, lags 3 and 31", "glibc random(3); the random() of Chubb, Lu and Sperling"),
    "randu": BuiltIn(".congruential:randu", 32, 31, range(1, 2**31),
        "IBM's RANDU: x = 65539 x mod 2^31", "IBM System/360 Scientific Subroutine Package"),
    "minstd": BuiltIn(".congruential:minstd", 32, 31, range(1, 2**31 - 1),
        "C++ minstd_rand0: x = 16807 x mod 2^31 - 1", "Park and Miller (1988), Random number generators"),
    "msvc": BuiltIn(".congruential:msvc", 16, 15, _U32,
        "Microsoft C rand(): 15 bits of a 32-bit LCG", "Microsoft C runtime library"),
    "drand48": BuiltIn(".congruential:drand48", 32, 32, _U32,
        "POSIX mrand48(): the top of a 48-bit LCG", "POSIX drand48(3)"),
    "java": BuiltIn(".congruential:java", 32, 32, _I64,
        "java.util.Random.nextInt(): the top of a 48-bit LCG", "Java SE API, java.util.Random"),
    "lehmer64": BuiltIn(".congruential:lehmer64", 64, 64, _U64,
        "the top of a 128-bit multiplicative LCG", "Lemire (2019), testingRNG"),
    "dotnet": BuiltIn(".lagged:dotnet", 32, 31, _I32,
        ".NET's seeded Random.Next(): subtractive, lag 55", ".NET System.Random, after Knuth"),
    "go": BuiltIn(".lagged:go", 64, 64, _I64,
        "Go's seeded math/rand: additive, lags 273 and 607", "Go math/rand, after Mitchell and Reeds"),
    "mwc1616": BuiltIn(".carry:mwc1616", 32, 32, _U64,
        "V8's Math.random() until 2015: two 16-bit MWCs", "V8 blog (2015), There's Math.random(), and then..."),
    "mwc256": BuiltIn(".carry:mwc256", 64, 64, _U64,
        "multiply-with-carry, 256 bits of state", "Vigna (2021), MWC256, after Marsaglia"),
    "mrg32k3a": BuiltIn(".combined:mrg32k3a", 32, 32, _U64,
        "two combined recurrences, as in R and MATLAB", "L'Ecuyer (1999), Good parameters and implementations"),
    "xorshift32": BuiltIn(".xorshift:xorshift32", 32, 32, range(1, 2**32), "xorshift, 32 bits of state", _MARSAGLIA),
    "xorshift64": BuiltIn(".xorshift:xorshift64", 64, 64, range(1, 2**64), "xorshift, 64 bits of state", _MARSAGLIA),
    "xorshift128": BuiltIn(".xorshift:xorshift128", 32, 32, _U64, "xorshift, 128 bits of state", _MARSAGLIA),
    "xorshift128_plus": BuiltIn(".xorshift:xorshift128_plus", 64, 64, _U64,
        "xorshift128+, behind browsers' Math.random()", "Vigna (2017), Further scramblings of xorshift generators"),
    "xoroshiro128_plus": BuiltIn(".xoshiro:xoroshiro128_plus", 64, 64, _U64,
        "xoroshiro128+: linear in its lowest bits", _SCRAMBLED),
    "xoshiro256_plus": BuiltIn(".xoshiro:plus", 64, 64, _U64, "xoshiro256+: linear in its lowest bits", _SCRAMBLED),
    "xoshiro256_plusplus": BuiltIn(".xoshiro:plusplus", 64, 64, _U64, "xoshiro256++, as in Julia and Rust", _SCRAMBLED),
    "xoshiro256_starstar": BuiltIn(".xoshiro:starstar", 64, 64, _U64, "xoshiro256**, as in Lua and .NET", _SCRAMBLED),
    "splitmix64": BuiltIn(".permuted:splitmix64", 64, 64, _U64,
        "a hashed counter: Java's SplittableRandom", "Steele, Lea and Flood (2014), Fast splittable PRNGs"),
    "pcg32": BuiltIn(".permuted:pcg32", 32, 32, _U64, "PCG XSH RR 64/32, stream 54", _PCG),
    "pcg64": BuiltIn("numpy.random:PCG64", 64, 64, _U128, "numpy's default, PCG XSL RR 128/64", _PCG),
    "pcg64dxsm": BuiltIn("numpy.random:PCG64DXSM", 64, 64, _U128,
        "numpy's PCG64 with a stronger output function", _PCG),
    "mt19937": BuiltIn("numpy.random:MT19937", 32, 32, _U128, "numpy's Mersenne Twister", _TWISTER),
    "philox": BuiltIn("numpy.random:Philox", 64, 64, _U128,
        "numpy's counter-based Philox 4x64", "Salmon, Moraes, Dror and Shaw (2011), Parallel random numbers"),
    "sfc64": BuiltIn("numpy.random:SFC64", 64, 64, _U128,
        "numpy's small fast chaotic generator", "Doty-Humphrey, PractRand"),
    "python": BuiltIn("random:Random", 32, 32, _U128, "Python's random module, a Mersenne Twister", _TWISTER),
    "urandom": BuiltIn("random:SystemRandom", 32, 32, None, "the operating system's generator", "Python os.urandom"),
}
# fmt: on


def find_generator(name: str) -> BuiltIn:
    if name not in GENERATORS:
        raise unknown_name("generator", name, GENERATORS, otherwise="`rngsdp list` shows them all")
    return GENERATORS[name]
