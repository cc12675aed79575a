EXTENDS TLC
LOCAL INSTANCE Naturals

EmptyBag == <<>>
BagToSet(bag) == DOMAIN bag
SetToBag(set) == [element \in set |-> 1]
BagIn(element, bag) == element \in DOMAIN bag
CopiesIn(element, bag) == IF element \in DOMAIN bag THEN bag[element] ELSE 0
small \sqsubseteq large == \A element \in DOMAIN small : small[element] <= CopiesIn(element, large)

SubBag(bag) ==
    LET RECURSIVE Over(_)
        Over(elements) ==
            IF elements = {} THEN {EmptyBag}
            ELSE LET one == CHOOSE one \in elements : TRUE
                 IN {rest (+) (one :> n) : rest \in Over(elements \ {one}), n \in 0..bag[one]}
    IN Over(DOMAIN bag)

BagOfAll(Image(_), bag) ==
    LET Sources(image) == {element \in DOMAIN bag : Image(element) = image}
    IN [image \in {Image(element) : element \in DOMAIN bag} |->
           BagCardinality([element \in Sources(image) |-> bag[element]])]
