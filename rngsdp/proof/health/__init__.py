"""Witnesses of short, local faults in the words: a stuck run, a repeated buffer, a burst of bias.

Every stretch of the stream has a tiny stake on each way in which it could be faulty, fixed in advance. A witness holds
what the best of those bets has won. That is one term of a sum that is a martingale, so a screen that overlooks some
stretches costs only power. A settled bet is never lost again, and which bets are looked at depends on positions in the
stream and not on blocks. So a fault can be called as soon as its bytes arrive: the block that holds them would agree.
"""
