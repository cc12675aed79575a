---- MODULE Sizes ----
One == 1
====
