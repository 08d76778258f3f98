"""Witnesses that bet on the user's own symbols, from the first one and with nothing to learn.

Each holds a wealth that starts from 1 and never exceeds some non-negative supermartingale of the symbols, for every
distribution that the alphabet allows. It is usually the best of many fixed bets, times that bet's share of the stake:
the whole mixture is the supermartingale. Such a witness is staked once, at the start.

To add one, subclass `base.SymbolWitness`, list it in `roster`, and give it a sentence in `explaining/symbolic.py`.
The roster also saves, replays and calibrates it.
"""
