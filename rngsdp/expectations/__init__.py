"""What random means for an input: its values become words that are exactly uniform if the source is sound.

`interpret.interpret` takes `values.Values` and a `declared.Declared`, and returns `words.Words`. Each value gives one
word, in order. A value that is out of range is an error, and is never skipped. There are three maps:

- Binary words pass through unchanged (`raw`). Any low bits of a uniform word are uniform.
- An integer from a range of 2^b values becomes its b-bit offset or two's complement, which is one to one (`integers`).
  From a range of any other size it is dithered (`dither`).
- A float becomes the index of its point on a grid (`grid`), and then its leading bits or a dithered word (`floats`).

What this takes on trust: that the dither's noise is as good as random; and, unless they were declared, that a width or
a grid found from the first values is the source's own. Floats that were rounded from a finer grid are only nearly
uniform, so their last digits are left out.
"""
