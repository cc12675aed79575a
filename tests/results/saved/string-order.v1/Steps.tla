---- MODULE Steps ----
EXTENDS Naturals, Sizes
Around(count, size) == (count + One) % size
====
