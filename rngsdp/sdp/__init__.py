"""The structure detection procedure of Chubb, Lu and Sperling (1997). Equation numbers are theirs."""
