LOCAL INSTANCE Integers
LOCAL INSTANCE Sequences
LOCAL INSTANCE TLC

LOCAL Lowest(numerator, denominator) ==
    LET RECURSIVE Divisor(_, _)
        Divisor(a, b) == IF b = 0 THEN a ELSE Divisor(b, a % b)
        common == Divisor(numerator, denominator)
    IN [num |-> numerator \div common, den |-> denominator \div common]

LOCAL Reduce(number) == Lowest(number.num, number.den)

Zero == Lowest(0, 1)
One == Lowest(1, 1)
IsDyadicRational(number) == \E exponent \in 0..62 : number.den = 2 ^ exponent
Half(number) == Lowest(number.num, 2 * number.den)

Add(left, right) ==
    LET finer == IF left.den > right.den THEN left.den ELSE right.den
        Scaled(number) == number.num * (finer \div number.den)
    IN IF left = Zero THEN right ELSE Lowest(Scaled(left) + Scaled(right), finer)

PrettyPrint(number) ==
    IF number \in {Zero, One} THEN ToString(number.num)
    ELSE ToString(number.num) \o "/" \o ToString(number.den)
