\* A variant is a record whose only field is its tag, so any two can be compared.
LOCAL INSTANCE TLC

UNIT == "U_OF_UNIT"
Variant(tag, payload) == tag :> payload
VariantTag(variant) == CHOOSE tag \in DOMAIN variant : TRUE
VariantGetUnsafe(tag, variant) == variant[tag]
VariantGetOrElse(tag, variant, default) ==
    IF VariantTag(variant) = tag THEN variant[tag] ELSE default
VariantFilter(tag, variants) ==
    UNION {IF VariantTag(variant) = tag THEN {variant[tag]} ELSE {} : variant \in variants}
