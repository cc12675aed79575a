import Lasso.Certificate
import Lasso.Read.Its

/-! The main theorems rest on Lean's three standard axioms alone, or the build fails. -/

/-- info: 'Lasso.Part.graph_sound' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (whitespace := lax) in
#print axioms Lasso.Part.graph_sound

/--
info: 'Lasso.Part.specification_sound' depends on axioms: [propext, Classical.choice, Quot.sound]
-/
#guard_msgs (whitespace := lax) in
#print axioms Lasso.Part.specification_sound

/-- info: 'Lasso.Tla.enabled_exact' depends on axioms: [propext, Quot.sound] -/
#guard_msgs (whitespace := lax) in
#print axioms Lasso.Tla.enabled_exact

/--
info: 'Lasso.Its.Certificate.sound' depends on axioms: [propext, Classical.choice, Quot.sound]
-/
#guard_msgs (whitespace := lax) in
#print axioms Lasso.Its.Certificate.sound
