import Lasso.Its.Recurrence
import Lasso.Its.Termination

/-! A certificate of termination or non-termination, and the main theorem about it. -/

namespace Lasso.Its

inductive Argument where
  | terminates (argument : Termination)
  | diverges (regions : List Region)

structure Certificate where
  system : System
  argument : Argument

def Certificate.check : Certificate → Bool
  | ⟨system, .terminates argument⟩ => argument.check system
  | ⟨system, .diverges regions⟩ => checkRegions system regions

def Certificate.Claim : Certificate → Prop
  | ⟨system, .terminates _⟩ => ¬system.Diverges
  | ⟨system, .diverges _⟩ => system.Diverges

theorem Certificate.sound : ∀ certificate : Certificate, certificate.check → certificate.Claim
  | ⟨_, .terminates argument⟩, checked => argument.sound checked
  | ⟨_, .diverges _⟩, checked => checkRegions_sound checked

end Lasso.Its
