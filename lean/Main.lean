import Lasso

/-! `lasso-check FILE...` accepts or rejects certificates. -/

open Lasso

def trustedOfGraph : String :=
  "  Trusted: that the graph, its atoms and the formulas are the model's; Lean, and its " ++
    "definition of LTL."

def trustedOfSpecification : String :=
  "  Trusted: Lasso's parser, name resolution and splitting of temporal formulas; Lean, and its " ++
    "definitions of TLA+ and LTL."

def describe (part : Part) : Except String (List String) := do
  let names := part.safety ++ part.claims.map (·.name)
  let heading := "Certified: " ++ if names.isEmpty then "no property" else ", ".intercalate names
  let states := s!"{part.graph.isSafe.size} states"
  let notes := part.notes.map ("  " ++ ·)
  match part.check with
  | .rejected reason => throw reason
  | .specification =>
    let scope := s!"  Of every behavior of the specification, which Lean has evaluated in {states}."
    return [heading, scope] ++ notes ++ [trustedOfSpecification]
  | .graph obstacle =>
    let obstacle := obstacle.toList.map (s!"  Not checked against the specification: {·}.")
    return [heading, s!"  Of a graph of {states}."] ++ obstacle ++ notes ++ [trustedOfGraph]

def describeTermination (certificate : Its.Certificate) : Except String (List String) := do
  unless certificate.check do throw "its argument does not hold"
  let claim := match certificate.argument with
    | .terminates _ => "termination"
    | .diverges _ => "non-termination"
  return [s!"Certified: {claim}",
    s!"  Of an integer transition system of {certificate.system.rules.length} rules.",
    "  Trusted: that those rules are the model's; Lean, and its definition of a run."]

def checkFile (path : String) : IO (Except String (List String)) := do
  match ← (IO.FS.readBinFile path).toBaseIO with
  | .error error => return .error s!"it cannot be read: {error}"
  | .ok bytes => return do
    if Its.Read.isCertificate bytes then
      return ← describeTermination (← Its.Read.certificate.runAll bytes)
    let parts ← Reader.certificate.runAll bytes
    if parts.isEmpty then throw "it claims nothing"
    parts.flatMapM describe

def main (paths : List String) : IO UInt32 := do
  if paths.isEmpty then
    IO.eprintln "usage: lasso-check CERTIFICATE..."
    return 2
  let mut exit := 0
  for path in paths do
    if paths.length > 1 then IO.println s!"File {path}"
    match ← checkFile path with
    | .ok lines => lines.forM IO.println
    | .error reason =>
      IO.println s!"Rejected: {reason}"
      exit := 1
  return exit
