EXTENDS Apalache, Variants

Some(payload) == Variant("Some", payload)
None == Variant("None", UNIT)
IsSome(option) == "Some" \in DOMAIN option
IsNone(option) == "None" \in DOMAIN option

OptionCase(option, OnSome(_), OnNone(_)) ==
    IF IsSome(option) THEN OnSome(option.Some) ELSE OnNone(UNIT)
OptionFlatMap(Step(_), option) == IF IsSome(option) THEN Step(option.Some) ELSE None
OptionMap(Image(_), option) == IF IsSome(option) THEN Some(Image(option.Some)) ELSE None
OptionFunApp(function, option) == OptionMap(LAMBDA key : function[key], option)
OptionGetOrElse(option, default) == VariantGetOrElse("Some", option, default)
OptionToSeq(option) == IF IsSome(option) THEN <<option.Some>> ELSE <<>>
OptionToSet(option) == VariantFilter("Some", {option})
OptionGuess(set) == IF set = {} THEN None ELSE Some(Guess(set))
OptionPartialFun(function, gaps) ==
    [key \in gaps \cup DOMAIN function |-> IF key \notin gaps THEN Some(function[key]) ELSE None]
