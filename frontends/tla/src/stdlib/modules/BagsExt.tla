LOCAL INSTANCE Bags
LOCAL INSTANCE FiniteSetsExt

BagAdd(bag, element) == bag (+) (element :> 1)
BagRemove(bag, element) == bag (-) (element :> 1)
BagRemoveAll(bag, element) == Restrict(bag, DOMAIN bag \ {element})

\* As in the CommunityModules, the order is that of CHOOSE, whatever Pick is.
MapThenFoldBag(Combine(_, _), base, Image(_), Pick(_), bag) ==
    LET Copies(element) ==
            FoldSet(LAMBDA copy, soFar : Combine(soFar, Image(element)), base, 1..bag[element])
        First(elements) == CHOOSE element \in elements : TRUE
    IN MapThenFoldSet(Combine, base, Copies, First, DOMAIN bag)

FoldBag(Combine(_, _), base, bag) ==
    LET Add(element, start) ==
            FoldSet(LAMBDA copy, soFar : Combine(soFar, element), start, 1..bag[element])
    IN FoldSet(Add, base, DOMAIN bag)

SumBag(bag) == MapThenSumSet(LAMBDA number : number * bag[number], DOMAIN bag)
ProductBag(bag) == FoldBag(LAMBDA product, number : product * number, 1, bag)
