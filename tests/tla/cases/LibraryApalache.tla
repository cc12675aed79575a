\* exit 0, 3 states
---- MODULE LibraryApalache ----
EXTENDS Integers, Option
VARIABLE x

Digits(number, digit) == 10 * number + digit
ASSUME ApaFoldSet(Digits, 0, {2, 1}) = 12 /\ ApaFoldSeqLeft(Digits, 0, <<2, 1>>) = 21
ASSUME Repeat(Digits, 3, 9) = 9123 /\ Repeat(Digits, -1, 9) = 9
ASSUME SetAsFun({<<1, 5>>, <<2, 7>>, <<2, 6>>}) = <<5, 6>>
ASSUME FunAsSeq(MkSeq(3, LAMBDA i : 2 * i), 2, 5) = <<2, 4>>
ASSUME VariantFilter("A", {Variant("A", 1), Variant("B", "text")}) = {1}
ASSUME VariantTag(None) = "None" /\ OptionGetOrElse(None, 4) = 4
ASSUME OptionToSet(OptionFunApp(<<7>>, Some(1))) = {7} /\ OptionToSeq(OptionGuess({})) = <<>>
ASSUME OptionPartialFun(<<7>>, {2}) = <<Some(7), None>>

Init == x := 0
Next == x' := (x + 1) % 3
====
---- CONFIG LibraryApalache ----
INIT Init
NEXT Next
====
