/-! TLA+'s sets, functions, sequences and bags, with types. `lasso-tla --prove` exports in these
terms. The definitions are trusted, and the lemmas are what the tactics know of them.

As in TLA+, a sequence is a function on `1..n`, and a bag is a function to positive integers. -/

noncomputable section
open Classical

namespace Tla

/-- What TLA+ leaves open, such as a function's value outside its domain. -/
opaque unspecified {α β : Type} [Nonempty β] (cause : α) : β := Classical.ofNonempty

/-- A field that not every record of its type has. -/
def field {α β : Type} [Nonempty β] (value : Option β) (cause : α) : β :=
  value.getD (unspecified cause)

def div (a b : Int) : Int := if 0 < b then a / b else unspecified ("div", a, b)
def mod (a b : Int) : Int := if 0 < b then a % b else unspecified ("mod", a, b)
def pow (a b : Int) : Int := if 0 < b ∨ b = 0 ∧ a ≠ 0 then a ^ b.toNat else unspecified ("^", a, b)

structure Set (α : Type) where of ::
  has : α → Prop

structure Fn (α β : Type) where
  entry : α → Option β

variable {α β : Type}

namespace Set

instance : Membership α (Set α) := ⟨has⟩
instance : EmptyCollection (Set α) := ⟨of fun _ => False⟩
instance : Nonempty (Set α) := ⟨∅⟩
instance : Singleton α (Set α) := ⟨fun a => of (· = a)⟩
instance : Insert α (Set α) := ⟨fun a S => of fun x => x = a ∨ x ∈ S⟩
instance : Union (Set α) := ⟨fun S T => of fun x => x ∈ S ∨ x ∈ T⟩
instance : Inter (Set α) := ⟨fun S T => of fun x => x ∈ S ∧ x ∈ T⟩
instance : SDiff (Set α) := ⟨fun S T => of fun x => x ∈ S ∧ x ∉ T⟩
instance : HasSubset (Set α) := ⟨fun S T => ∀ x ∈ S, x ∈ T⟩

/-- `Int`, `BOOLEAN` or `STRING`. -/
def all (α : Type) : Set α := of fun _ => True
def nat : Set Int := of (0 ≤ ·)
def range (low high : Int) : Set Int := of fun x => low ≤ x ∧ x ≤ high
def filter (S : Set α) (p : α → Prop) : Set α := of fun x => x ∈ S ∧ p x
def map (S : Set α) (f : α → β) : Set β := of fun y => ∃ x ∈ S, y = f x
def powerset (S : Set α) : Set (Set α) := of (· ⊆ S)
def bigUnion (S : Set (Set α)) : Set α := of fun x => ∃ T ∈ S, x ∈ T
def product (S : Set α) (T : Set β) : Set (α × β) := of fun x => x.1 ∈ S ∧ x.2 ∈ T
def choose [Nonempty α] (S : Set α) (p : α → Prop) : α := epsilon fun x => x ∈ S ∧ p x
def max (S : Set Int) : Int := S.choose fun x => ∀ y ∈ S, y ≤ x
def min (S : Set Int) : Int := S.choose fun x => ∀ y ∈ S, x ≤ y

def Listed (S : Set α) (items : List α) : Prop := items.Nodup ∧ ∀ x, x ∈ items ↔ x ∈ S
def Finite (S : Set α) : Prop := ∃ items, S.Listed items
def card (S : Set α) : Int := if h : S.Finite then h.choose.length else unspecified S

end Set

namespace Fn

def dom (f : Fn α β) : Set α := .of fun x => (f.entry x).isSome
def apply [Nonempty β] (f : Fn α β) (x : α) : β := (f.entry x).getD (unspecified (f, x))

scoped macro:max f:term noWs "⟦" x:term "⟧" : term => `(Fn.apply $f $x)

/-- `[x \in S |-> e]` -/
def of (S : Set α) (e : α → β) : Fn α β := ⟨fun x => if x ∈ S then some (e x) else none⟩
def empty : Fn α β := ⟨fun _ => none⟩
instance : Nonempty (Fn α β) := ⟨empty⟩

variable [Nonempty β]

/-- `[f EXCEPT ![key] = value]` -/
def except (f : Fn α β) (key : α) (value : β) : Fn α β :=
  of f.dom fun x => if x = key then value else f⟦x⟧
/-- `key :> value` -/
def single (key : α) (value : β) : Fn α β := of {key} fun _ => value
/-- `f @@ g` -/
def merge (f g : Fn α β) : Fn α β := of (f.dom ∪ g.dom) fun x => if x ∈ f.dom then f⟦x⟧ else g⟦x⟧
def image (f : Fn α β) : Set β := f.dom.map (f⟦·⟧)
/-- `[S -> T]` -/
def all (S : Set α) (T : Set β) : Set (Fn α β) := .of fun f => f.dom = S ∧ ∀ x ∈ S, f⟦x⟧ ∈ T

def len (s : Fn Int β) : Int := (epsilon fun n : Nat => s.dom = .range 1 n : Nat)
/-- `Seq(S)` -/
def sequences (S : Set β) : Set (Fn Int β) := .of fun s => s ∈ all (.range 1 s.len) S
def append (s : Fn Int β) (last : β) : Fn Int β :=
  of (.range 1 (s.len + 1)) fun i => if i ≤ s.len then s⟦i⟧ else last
def concat (s t : Fn Int β) : Fn Int β :=
  of (.range 1 (s.len + t.len)) fun i => if i ≤ s.len then s⟦i⟧ else t⟦i - s.len⟧
def subSeq (s : Fn Int β) (first last : Int) : Fn Int β :=
  of (.range 1 (1 + last - first)) fun i => s⟦i + first - 1⟧
def IsPrefix (s t : Fn Int β) : Prop := s.len ≤ t.len ∧ ∀ i ∈ Set.range 1 s.len, s⟦i⟧ = t⟦i⟧
def Contains (s : Fn Int β) (x : β) : Prop := ∃ i ∈ Set.range 1 s.len, s⟦i⟧ = x
def head (s : Fn Int β) : β := s⟦1⟧
def last (s : Fn Int β) : β := s⟦s.len⟧
def tail (s : Fn Int β) : Fn Int β :=
  if 0 < s.len then of (.range 1 (s.len - 1)) (s⟦· + 1⟧) else unspecified ("Tail", s)

end Fn

open scoped Fn

namespace Bag

def copies (x : α) (bag : Fn α Int) : Int := if x ∈ bag.dom then bag⟦x⟧ else 0
def IsBag (bag : Fn α Int) : Prop := ∀ x ∈ bag.dom, 0 < bag⟦x⟧
def add (a b : Fn α Int) : Fn α Int := .of (a.dom ∪ b.dom) fun x => copies x a + copies x b
def sub (a b : Fn α Int) : Fn α Int :=
  .of (a.dom.filter fun x => copies x b < a⟦x⟧) fun x => a⟦x⟧ - copies x b

end Bag

/-! ## Lemmas. Nothing from here on is trusted. -/

attribute [grind] div mod pow Set.max Set.min Fn.IsPrefix Fn.Contains Fn.head Fn.last Bag.copies
  Bag.IsBag

@[simp, grind =] theorem field_some [Nonempty β] (value : β) (cause : α) :
    field (some value) cause = value := rfl

namespace Set

variable {S T : Set α} {x a : α} {p : α → Prop}

@[ext, grind ext] theorem ext (h : ∀ x, x ∈ S ↔ x ∈ T) : S = T :=
  congrArg of (funext fun x => propext (h x))

@[simp, grind =] theorem mem_of : x ∈ of p ↔ p x := .rfl
@[simp, grind ←] theorem not_mem_empty : x ∉ (∅ : Set α) := id
@[simp, grind =] theorem mem_singleton : x ∈ ({a} : Set α) ↔ x = a := .rfl
@[simp, grind =] theorem mem_insert : x ∈ insert a S ↔ x = a ∨ x ∈ S := .rfl
@[simp, grind =] theorem mem_union : x ∈ S ∪ T ↔ x ∈ S ∨ x ∈ T := .rfl
@[simp, grind =] theorem mem_inter : x ∈ S ∩ T ↔ x ∈ S ∧ x ∈ T := .rfl
@[simp, grind =] theorem mem_diff : x ∈ S \ T ↔ x ∈ S ∧ x ∉ T := .rfl
@[simp, grind =] theorem subset_iff : S ⊆ T ↔ ∀ x ∈ S, x ∈ T := .rfl
@[simp, grind ←] theorem mem_all : x ∈ all α := trivial
@[simp, grind =] theorem mem_nat {n : Int} : n ∈ nat ↔ 0 ≤ n := .rfl
@[simp, grind =] theorem mem_range {n a b : Int} : n ∈ range a b ↔ a ≤ n ∧ n ≤ b := .rfl
@[simp, grind =] theorem mem_filter : x ∈ S.filter p ↔ x ∈ S ∧ p x := .rfl
@[simp, grind =] theorem mem_map {f : α → β} {y : β} : y ∈ S.map f ↔ ∃ x ∈ S, y = f x := .rfl
@[simp, grind =] theorem mem_powerset : T ∈ S.powerset ↔ T ⊆ S := .rfl
@[simp, grind =] theorem mem_bigUnion {S : Set (Set α)} : x ∈ S.bigUnion ↔ ∃ T ∈ S, x ∈ T := .rfl
@[simp, grind =] theorem mem_product {T : Set β} {x : α × β} :
    x ∈ S.product T ↔ x.1 ∈ S ∧ x.2 ∈ T := .rfl

/-- With `range_self`, it spells out a short range between literals. -/
theorem range_short {a b : Int} (h : a < b) (_ : b < a + 4) :
    range a b = insert a (range (a + 1) b) := by ext; grind
theorem range_self {a : Int} : range a a = {a} := by ext; grind

theorem choose_spec [Nonempty α] (mem : x ∈ S) (holds : p x) : S.choose p ∈ S ∧ p (S.choose p) :=
  epsilon_spec (p := fun x => x ∈ S ∧ p x) ⟨x, mem, holds⟩

grind_pattern choose_spec => S.choose p, x ∈ S

theorem Listed.card {items : List α} (h : S.Listed items) : S.card = items.length := by
  have finite : S.Finite := ⟨items, h⟩
  have ⟨distinct, members⟩ := finite.choose_spec
  have same := (List.perm_ext_iff_of_nodup distinct h.1).2 fun x => (members x).trans (h.2 x).symm
  rw [Set.card, dif_pos finite, same.length_eq]

theorem listed_empty : (∅ : Set α).Listed [] := by simp [Listed]

theorem Listed.insert {items : List α} (h : S.Listed items) :
    (insert a S).Listed (if a ∈ S then items else a :: items) := by grind [Listed]

theorem Listed.subset {items : List α} (h : T.Listed items) (part : S ⊆ T) :
    S.Listed (items.filter (· ∈ S)) := ⟨h.1.filter _, by grind [Listed]⟩

theorem singleton_eq : ({a} : Set α) = insert a ∅ := by ext; simp
theorem union_singleton : S ∪ {a} = insert a S := by ext; simp [or_comm]

@[simp, grind ←] theorem finite_empty : (∅ : Set α).Finite := ⟨_, listed_empty⟩
@[simp, grind ←] theorem Finite.insert (h : S.Finite) : (insert a S).Finite :=
  h.elim fun _ h => ⟨_, h.insert⟩
@[simp, grind ←] theorem finite_singleton : ({a} : Set α).Finite :=
  singleton_eq ▸ finite_empty.insert
@[grind ←] theorem Finite.add (h : S.Finite) : (S ∪ {a}).Finite := union_singleton ▸ h.insert
@[grind →] theorem Finite.subset (h : T.Finite) (part : S ⊆ T) : S.Finite :=
  h.elim fun _ h => ⟨_, h.subset part⟩
@[grind ←] theorem Finite.diff (h : S.Finite) : (S \ T).Finite := h.subset fun _ mem => mem.1

@[simp, grind =] theorem card_empty : (∅ : Set α).card = 0 := listed_empty.card
@[simp, grind =] theorem card_insert (h : S.Finite) :
    (insert a S).card = if a ∈ S then S.card else S.card + 1 := h.elim fun _ h => by
  rw [h.insert.card, h.card]
  split <;> simp
@[simp, grind =] theorem card_singleton : ({a} : Set α).card = 1 := by simp [singleton_eq]
@[grind =] theorem card_add (h : S.Finite) :
    (S ∪ {a}).card = if a ∈ S then S.card else S.card + 1 := union_singleton ▸ card_insert h
@[grind =] theorem card_remove (h : S.Finite) :
    (S \ {a}).card = if a ∈ S then S.card - 1 else S.card := by
  split
  · have whole : insert a (S \ {a}) = S := by ext; grind
    have := card_insert (a := a) (h.diff (T := {a}))
    grind
  · congr 1; ext; grind

theorem card_nonneg (h : S.Finite) : 0 ≤ S.card := h.elim fun _ h => by simp [h.card]

grind_pattern card_nonneg => S.card

theorem card_le (h : T.Finite) (part : S ⊆ T) : S.card ≤ T.card := h.elim fun items h => by
  rw [(h.subset part).card, h.card]
  exact Int.ofNat_le.2 (List.length_filter_le ..)

grind_pattern card_le => S ⊆ T, S.card

/-- Two majorities meet. -/
theorem exists_mem_inter {U : Set α} (h : U.Finite) (left : S ⊆ U) (right : T ⊆ U)
    (large : U.card < S.card + T.card) : ∃ x, x ∈ S ∧ x ∈ T := by
  obtain ⟨items, h⟩ := h
  rw [h.card, (h.subset left).card, (h.subset right).card] at large
  refine byContradiction fun apart => absurd large ?_
  clear h large
  induction items <;> grind

end Set

namespace Fn

variable {f g : Fn α β} {S : Set α} {x key : α} {value : β}

@[simp, grind =] theorem dom_of {e : α → β} : (of S e).dom = S := by ext; simp [of, dom]
@[simp, grind =] theorem dom_empty : (empty : Fn α β).dom = ∅ := by ext; simp [empty, dom]

theorem len_nonneg (s : Fn Int β) : 0 ≤ s.len := Int.natCast_nonneg _

grind_pattern len_nonneg => s.len

theorem len_eq {s : Fn Int β} {n : Int} (h : s.dom = .range 1 n) : s.len = n.toNat := by
  have spelt : s.dom = .range 1 s.len :=
    epsilon_spec (p := fun n : Nat => s.dom = .range 1 n) ⟨n.toNat, by rw [h]; ext; simp; omega⟩
  have same (i : Int) : 1 ≤ i ∧ i ≤ s.len ↔ 1 ≤ i ∧ i ≤ n := by
    rw [← Set.mem_range, ← spelt, h, Set.mem_range]
  have := same n
  have := same s.len
  have := len_nonneg s
  omega

@[simp, grind =] theorem len_of {n : Int} {e : Int → β} : (of (.range 1 n) e).len = n.toNat :=
  len_eq dom_of

@[simp, grind =] theorem len_empty : (empty : Fn Int β).len = 0 :=
  len_eq (n := 0) (by ext; simp; omega)

@[simp, grind =] theorem dom_single : (single key value).dom = {key} := dom_of

variable [Nonempty β]

@[simp] theorem apply_of {e : α → β} (mem : x ∈ S) : (of S e)⟦x⟧ = e x := by simp [of, apply, mem]

grind_pattern apply_of => (of S e)⟦x⟧

@[ext, grind ext] theorem ext {f g : Fn α β} (domains : f.dom = g.dom)
    (entries : ∀ x ∈ f.dom, f⟦x⟧ = g⟦x⟧) : f = g := by
  refine congrArg mk (funext fun x => ?_)
  have := entries x
  have : x ∈ f.dom ↔ x ∈ g.dom := domains ▸ .rfl
  clear domains entries
  cases left : f.entry x <;> cases right : g.entry x <;> simp_all [dom, apply]

@[simp, grind =] theorem dom_except : (f.except key value).dom = f.dom := dom_of
@[simp] theorem apply_except (mem : x ∈ f.dom) :
    (f.except key value)⟦x⟧ = if x = key then value else f⟦x⟧ := apply_of mem

grind_pattern apply_except => (f.except key value)⟦x⟧
-- What is known of `f` at some place is then also known of the new function there.
grind_pattern apply_except => f.except key value, f⟦x⟧

@[simp] theorem apply_single : (single key value)⟦key⟧ = value := apply_of rfl

grind_pattern apply_single => single key value

@[simp, grind =] theorem dom_merge : (f.merge g).dom = f.dom ∪ g.dom := dom_of
@[simp, grind =] theorem apply_merge (mem : x ∈ f.dom ∨ x ∈ g.dom) :
    (f.merge g)⟦x⟧ = if x ∈ f.dom then f⟦x⟧ else g⟦x⟧ := apply_of (S := f.dom ∪ g.dom) mem
@[simp, grind =] theorem mem_image : value ∈ f.image ↔ ∃ x ∈ f.dom, value = f⟦x⟧ := .rfl
@[simp, grind =] theorem mem_all {T : Set β} : f ∈ all S T ↔ f.dom = S ∧ ∀ x ∈ S, f⟦x⟧ ∈ T := .rfl

variable {s t : Fn Int β} {i first last : Int}

@[simp, grind =] theorem mem_sequences {T : Set β} :
    s ∈ sequences T ↔ s.dom = .range 1 s.len ∧ ∀ i ∈ Set.range 1 s.len, s⟦i⟧ ∈ T := .rfl

theorem len_of_mem {n : Int} {T : Set β} (h : s ∈ all (.range 1 n) T) : s.len = n.toNat :=
  len_eq h.1

grind_pattern len_of_mem => s ∈ all (.range 1 n) T, s.len

@[simp, grind =] theorem len_except : (s.except i value).len = s.len := by simp [len]

@[simp, grind =] theorem dom_append : (s.append value).dom = .range 1 (s.len + 1) := dom_of
@[simp] theorem len_append : (s.append value).len = s.len + 1 := by
  have := len_nonneg s
  rw [len_eq dom_append]
  omega
@[simp, grind =] theorem apply_append (low : 1 ≤ i) (high : i ≤ s.len + 1) :
    (s.append value)⟦i⟧ = if i ≤ s.len then s⟦i⟧ else value := apply_of (S := .range ..) ⟨low, high⟩
theorem last_append : (s.append value)⟦s.len + 1⟧ = value := by grind [len_nonneg s]

grind_pattern len_append => s.append value
grind_pattern last_append => s.append value
grind_pattern apply_append => s.append value, s⟦i⟧

@[simp, grind =] theorem dom_concat : (s.concat t).dom = .range 1 (s.len + t.len) := dom_of
@[simp] theorem len_concat : (s.concat t).len = s.len + t.len := by
  have := len_nonneg s
  have := len_nonneg t
  rw [len_eq dom_concat]
  omega
@[simp, grind =] theorem apply_concat (low : 1 ≤ i) (high : i ≤ s.len + t.len) :
    (s.concat t)⟦i⟧ = if i ≤ s.len then s⟦i⟧ else t⟦i - s.len⟧ :=
  apply_of (S := .range ..) ⟨low, high⟩

grind_pattern len_concat => s.concat t

@[simp, grind =] theorem dom_subSeq : (s.subSeq first last).dom = .range 1 (1 + last - first) :=
  dom_of
@[simp] theorem len_subSeq : (s.subSeq first last).len = (1 + last - first).toNat :=
  len_eq dom_subSeq
@[simp, grind =] theorem apply_subSeq (low : 1 ≤ i) (high : i ≤ 1 + last - first) :
    (s.subSeq first last)⟦i⟧ = s⟦i + first - 1⟧ := apply_of (S := .range ..) ⟨low, high⟩

grind_pattern len_subSeq => s.subSeq first last

@[simp, grind =] theorem dom_tail (h : 0 < s.len) : s.tail.dom = .range 1 (s.len - 1) := by
  simp [tail, h]
@[simp] theorem len_tail (h : 0 < s.len) : s.tail.len = s.len - 1 := by
  rw [len_eq (dom_tail h)]
  omega
@[simp, grind =] theorem apply_tail (low : 1 ≤ i) (high : i < s.len) : s.tail⟦i⟧ = s⟦i + 1⟧ := by
  rw [tail, if_pos (by omega), apply_of (by simp; omega)]

grind_pattern len_tail => s.tail

theorem eq_empty (isSequence : s.dom = .range 1 s.len) (h : s.len = 0) : s = empty :=
  ext (by ext; grind) (by grind)

grind_pattern eq_empty => s.len, (empty : Fn Int β)

end Fn

namespace Bag

variable {a b : Fn α Int} {x : α}

@[simp, grind =] theorem dom_add : (add a b).dom = a.dom ∪ b.dom := Fn.dom_of
@[simp, grind =] theorem apply_add (mem : x ∈ a.dom ∨ x ∈ b.dom) :
    (add a b)⟦x⟧ = copies x a + copies x b := Fn.apply_of (S := a.dom ∪ b.dom) mem
@[simp, grind =] theorem mem_dom_sub : x ∈ (sub a b).dom ↔ x ∈ a.dom ∧ copies x b < a⟦x⟧ := by
  simp [sub]
@[simp, grind =] theorem apply_sub (mem : x ∈ (sub a b).dom) :
    (sub a b)⟦x⟧ = a⟦x⟧ - copies x b := Fn.apply_of (by simpa using mem)

theorem copies_add : copies x (add a b) = copies x a + copies x b := by grind
theorem copies_sub (h : IsBag b) : copies x (sub a b) = max 0 (copies x a - copies x b) := by grind
theorem IsBag.add (left : IsBag a) (right : IsBag b) : IsBag (add a b) := by grind
theorem isBag_sub : IsBag (sub a b) := by grind

theorem ext (left : IsBag a) (right : IsBag b) (same : ∀ x, copies x a = copies x b) : a = b :=
  Fn.ext (Set.ext fun x => by have := same x; grind) fun x _ => by have := same x; grind

end Bag
end Tla
