LOCAL INSTANCE SequencesExt

zeroPadN(number, width) ==
    FoldSet(LAMBDA place, digits : "0" \o digits, ToString(number), Len(ToString(number)) + 1..width)
