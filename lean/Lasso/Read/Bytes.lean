/-! The pieces of a certificate file: numbers, lists, text, and tables of shared trees. -/

namespace Lasso

abbrev Reader := ReaderT ByteArray (EStateM String Nat)

namespace Reader

def runAll {α : Type} (reader : Reader α) (input : ByteArray) : Except String α :=
  match reader input 0 with
  | .ok value position =>
    if position == input.size then .ok value else .error "it has bytes after its end"
  | .error message _ => .error message

@[inline] def byte : Reader Nat := fun input position =>
  if h : position < input.size then .ok input[position].toNat (position + 1)
  else .error "it ends too soon" position

def digits (value scale : Nat) : (left : Nat) → Reader Nat
  | 0 => throw "a number is too long"
  | left + 1 => do
    let digit ← byte
    if digit < 128 then return value + digit * scale
    digits (value + (digit - 128) * scale) (scale * 128) left

/-- LEB128: seven bits to a byte, lowest first. -/
@[inline] def nat : Reader Nat := do
  let digit ← byte
  if digit < 128 then return digit
  digits (digit - 128) 128 9

def bool : Reader Bool := return (← nat) != 0

/-- Of things that take a byte or more each. -/
def count : Reader Nat := do
  let count ← nat
  if (← get) + count > (← read).size then throw "it ends too soon"
  return count

def bytes : Reader ByteArray := do
  let size ← count
  let start ← getModify (· + size)
  return (← read).extract start (start + size)

def text : Reader String := do
  let some text := String.fromUTF8? (← bytes) | throw "a name is not UTF-8"
  return text.map fun character => if character.toNat < 32 then ' ' else character

/-- Each item may depend on those before it. -/
@[specialize] def extend {α : Type} (item : Array α → Reader α) (items : Array α) :
    Nat → Reader (Array α)
  | 0 => pure items
  | left + 1 => do extend item (items.push (← item items)) left

@[inline] def array {α : Type} (item : Reader α) : Reader (Array α) := do
  let size ← count
  extend (fun _ => item) (.emptyWithCapacity size) size

@[inline] def list {α : Type} (item : Reader α) : Reader (List α) := Array.toList <$> array item

@[inline] def entry {α : Type} (table : Array α) : Reader α := do
  let index ← nat
  if h : index < table.size then return table[index] else throw "an index is out of range"

def maxDepth : Nat := 2000
def maxSize : Nat := 4000000

/-- Each entry has a tag, a number, and earlier entries as its children. A short table can spell a
huge tree, so sizes are limited. `copies` says how often a node's children will be visited. -/
def table {α : Type} (make : (tag number : Nat) → List α → Option α)
    (copies : Nat → Nat := fun _ => 1) : Reader (Array α) := do
  let node (earlier : Array (α × Nat × Nat)) : Reader (α × Nat × Nat) := do
    let (tag, number, children) := (← nat, ← nat, ← list (entry earlier))
    let size := 1 + copies tag * (children.map (·.2.1)).sum
    let depth := 1 + children.foldl (max · ·.2.2) 0
    if size > maxSize || depth > maxDepth then throw "a formula or a value is too large"
    let some made := make tag number (children.map (·.1)) | throw "an operator is unknown"
    return (made, size, depth)
  return (← extend node #[] (← count)).map (·.1)

end Reader
end Lasso
