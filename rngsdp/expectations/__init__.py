"""What random means for an input: its values become symbols with a known distribution, and uniform words.

`interpret.interpret` takes `values.Values` and a `declared.Declared`, and returns `words.Words`. A value that does not
fit is an error, and is never skipped. The symbols (`symbols`) are the user's own values. The words are:

- for binary words, the same (`raw`). Any low bits of a uniform word are uniform.
- for an integer from a range of 2^b values, its b-bit offset or two's complement, which is one to one (`integers`).
  From a range of any other size it is dithered (`dither`), and so is a character of a token (`tokens`).
- for a shuffle or a draw, its dithered Lehmer code (`draws`). A sorted draw is first put in a random order.
- for a float on a grid (`grid`), the index of its point (`floats`).
- for a sample of a distribution, its distribution function (`continuous`, `discrete`).

Rounded values are only nearly so distributed. For them `Alphabet.slack` and `Meaning.unevenness` bound the error, and
`proof` makes every bet fair for any error within those bounds.

What this takes on trust: that the dither's noise is as good as random; that scipy computes a distribution to within
the slack; and, unless they were declared, that the grid, precision or alphabet which the first values show is the
source's own.
"""
