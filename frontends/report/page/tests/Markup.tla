---- MODULE Markup ----
(* Markup in a comment: <!-- <script> <img src=x onerror="document.title = 'taken'"> *)
VARIABLE note
Script == "</script><script>document.title = 'taken'</script>"
Init == note = "<b>&amp;</b>"
Write(text) == note' = text
Next == Write(Script)
Quiet == note # "</script><script>document.title = 'taken'</script>"
====
