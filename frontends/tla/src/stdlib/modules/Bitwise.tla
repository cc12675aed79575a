\* What TLC overrides in a copy of this module. The last two arguments drive the recursion there.
LOCAL And(left, right, place, rest) == left & right
LOCAL Or(left, right, place, rest) == left | right
LOCAL Xor(left, right, place, rest) == left ^^ right
