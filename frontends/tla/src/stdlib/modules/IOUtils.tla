LOCAL INSTANCE SequencesExt

zeroPadN(number, width) ==
    LET bare == ToString(number)
    IN FoldSet(LAMBDA place, digits : "0" \o digits, bare, Len(bare) + 1..width)
