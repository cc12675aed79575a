EXTENDS Integers, Folds

Restrict(function, keys) == [key \in keys |-> function[key]]
RestrictDomain(function, Keeps(_)) == Restrict(function, {key \in DOMAIN function : Keeps(key)})
RestrictValues(function, Keeps(_)) == RestrictDomain(function, LAMBDA key : Keeps(function[key]))
IsRestriction(part, whole) ==
    DOMAIN part \subseteq DOMAIN whole /\ part = Restrict(whole, DOMAIN part)
Pointwise(left, right, Join(_, _)) == [key \in DOMAIN left |-> Join(left[key], right[key])]

Inverse(function, keys, images) ==
    LET reached == Range(function)
    IN [image \in images |-> CHOOSE key \in keys : image \notin reached \/ function[key] = image]
AntiFunction(function) == Inverse(function, DOMAIN function, Range(function))

Injection(from, to) == {function \in [from -> to] : IsInjective(function)}
Surjection(from, to) == {function \in [from -> to] : Range(function) = to}
Bijection(from, to) == {function \in Injection(from, to) : Range(function) = to}
ExistsInjection(from, to) == \E function \in [from -> to] : IsInjective(function)
ExistsSurjection(from, to) == \E function \in [from -> to] : Range(function) = to
ExistsBijection(from, to) == \E function \in [from -> to] : function \in Bijection(from, to)

SumFunction(function) == FoldFunction(+, 0, function)
SumFunctionOnSet(function, keys) == FoldFunctionOnSet(+, 0, function, keys)
